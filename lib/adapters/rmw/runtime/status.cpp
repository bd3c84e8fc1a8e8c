#include "runtime/status.hpp"

#include <unordered_map>
#include <utility>

namespace floe::ros {
namespace {

struct Keys {
    std::mutex mutex;
    std::unordered_map<Status::Key, std::weak_ptr<Waitable>> statuses;
    Status::Key last = 0;
};

/// It is never destroyed, since a program's static objects may hold events.
Keys& keys() {
    static Keys& all = *new Keys;
    return all;
}

}  // namespace

Status::~Status() {
    if (key_ == 0) return;
    const std::lock_guard lock(keys().mutex);
    keys().statuses.erase(key_);
}

Status::Key Status::key() {
    Keys& all = keys();
    const std::lock_guard lock(all.mutex);
    // With 32 bits the numbers can come round again.
    while (key_ == 0) {
        if (++all.last != 0 && all.statuses.emplace(all.last, weak_from_this()).second)
            key_ = all.last;
    }
    return key_;
}

std::shared_ptr<Status> Status::find(Key key) {
    Keys& all = keys();
    const std::lock_guard lock(all.mutex);
    const auto found = all.statuses.find(key);
    if (found == all.statuses.end()) return nullptr;
    return std::static_pointer_cast<Status>(found->second.lock());
}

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
