// A wait set's descriptor, and the thread that raises it.

#include "base/guarded.hpp"
#include "core/wait/wait_set_core.hpp"
#include "platform/thread.hpp"

namespace floe::detail {

Result<int> WaitSetCore::descriptor() noexcept {
    if (fork_guard_.inherited()) return inherited_handle();
    return guarded([this]() -> Result<int> {
        const Lock lock(mutex_);
        if (const int kept = flag_ ? flag_->get() : -1; kept >= 0) return kept;
        auto flag = FlagDescriptor::open();
        if (!flag) return flag.error();
        if (!flag_) {
            auto thread = start_thread("floe-descriptor", {}, [this] { tend_descriptor(); });
            if (!thread) return thread.error();
            thread_ = std::move(*thread);
        }
        flag_ = std::move(*flag);
        flag_->set(has_news());
        wake(entry_->bell);
        return flag_->get();
    });
}

bool WaitSetCore::has_news() noexcept {
    return participant_->is_shut_down() ? !told_of_shutdown_ : scan();
}

void WaitSetCore::tend_descriptor() noexcept {
    for (Lock lock(mutex_); !closed_;) {
        const u32 seen = wakeups_of(entry_->bell);
        if (!flag_->is_raised() && has_news()) {
            flag_->set(true);
            wake(raised_);
        }
        const bool is_timed = !flag_->is_raised() && !participant_->is_shut_down();
        sleep(lock, entry_->bell, seen, is_timed ? next_due_ : never);
    }
}

void WaitSetCore::lower_descriptor() noexcept {
    // The thread may be asleep without the deadline that the last scan has found.
    if (next_due_ != never) wake(entry_->bell);
    flag_->set(false);
}

void WaitSetCore::settle(bool told_of_shutdown) noexcept {
    const Lock lock(mutex_);
    told_of_shutdown_ = told_of_shutdown_ || told_of_shutdown;
    if (flag_->is_raised() && !has_news()) lower_descriptor();
}

}  // namespace floe::detail
