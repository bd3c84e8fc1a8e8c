#include "runtime/status.hpp"

#include <utility>

namespace floe::ros {

void Status::record(std::int64_t count, std::int64_t second, Policy policy) {
    if (count == 0 && second == 0) return;
    {
        const std::lock_guard lock(mutex_);
        values_ = {{values_.count.total + count, values_.count.change + count},
                   {values_.second.total + second, values_.second.change + second},
                   policy};
        ++unreported_;
        has_changed_ = true;
    }
    notify();
    report();
}

void Status::report() {
    const std::lock_guard calling(callback_mutex_);
    if (!callback_) return;
    std::unique_lock lock(mutex_);
    const std::size_t count = std::exchange(unreported_, 0);
    lock.unlock();
    call_back(callback_, count);
}

void Status::set_aside() {
    const std::lock_guard lock(mutex_);
    if (aside_ || !has_changed_) return;
    aside_ = values_;
    values_.count.change = values_.second.change = 0;
}

Status::Values Status::take() {
    const std::lock_guard lock(mutex_);
    if (aside_) {
        has_changed_ = values_.count.change != 0 || values_.second.change != 0;
        unreported_ = std::min<std::size_t>(unreported_, has_changed_ ? 1 : 0);
        return *std::exchange(aside_, std::nullopt);
    }
    const Values taken = values_;
    values_.count.change = values_.second.change = 0;
    unreported_ = 0;
    has_changed_ = false;
    return taken;
}

void Status::set_callback(Callback callback) {
    const auto keep_alive = weak_from_this().lock();  // The callback may destroy its owner.
    const std::lock_guard calling(callback_mutex_);
    callback_ = std::move(callback);
    report();
}

}  // namespace floe::ros
