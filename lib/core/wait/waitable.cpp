#include "core/wait/waitable.hpp"

#include "core/wait/wait_set_core.hpp"

namespace floe::detail {

Waitable::Ties& Waitable::ties() noexcept {
    // The parent's are not destroyed: another of its threads may have been changing them.
    if (ties_.fork_guard.inherited()) ::new (&ties_) Ties;
    return ties_;
}

void Waitable::leave_wait_set() noexcept {
    Ties& own = ties();
    if (!was_attached_.load(relaxed)) return;
    std::unique_lock lock(own.mutex);
    own.is_leaving = true;  // From now on nobody else changes `own`.
    lock.unlock();
    if (own.set) own.set->detach(*this);
    for (const auto& set : own.earlier) set->detach(*this);
    lock.lock();
    own.set.reset();
    own.earlier.clear();
    own.is_leaving = false;
    was_attached_.store(false, relaxed);
}

}  // namespace floe::detail
