#include "runtime/waitable.hpp"

#include <algorithm>

#include "runtime/wait_set.hpp"

namespace floe::ros {

void Waitable::enter(WaitSet& set) {
    const std::lock_guard lock(sets_mutex_);
    sets_.push_back(&set);
}

void Waitable::leave(const WaitSet& set) {
    const std::lock_guard lock(sets_mutex_);
    sets_.erase(std::remove(sets_.begin(), sets_.end(), &set), sets_.end());
}

void Waitable::notify() {
    const std::lock_guard lock(sets_mutex_);
    for (const WaitSet* set : sets_) set->wake();
}

bool Waitable::is_awaited(const WaitSet* other_than) {
    const std::lock_guard lock(sets_mutex_);
    return std::any_of(sets_.begin(), sets_.end(),
                       [&](const WaitSet* one) { return one != other_than; });
}

}  // namespace floe::ros
