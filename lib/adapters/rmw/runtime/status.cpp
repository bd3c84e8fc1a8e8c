#include "runtime/status.hpp"

#include <unordered_map>
#include <utility>

namespace floe::ros {
namespace {

/// Beyond so many that wait for a `take`, the oldest are merged.
constexpr std::size_t most_aside = 16;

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

void Status::record(std::int64_t count, std::int64_t second, Policy policy, bool is_apart) {
    if (count == 0 && second == 0) return;
    {
        const std::lock_guard lock(mutex_);
        if (is_apart && second * values_.second.change < 0) set_aside();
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

/// It needs the mutex.
void Status::set_aside() {
    aside_.push_back(values_);
    values_.count.change = values_.second.change = 0;
    if (aside_.size() <= most_aside) return;
    aside_[1].count.change += aside_[0].count.change;
    aside_[1].second.change += aside_[0].second.change;
    aside_.erase(aside_.begin());
}

Status::Values Status::take() {
    const std::lock_guard lock(mutex_);
    if (!aside_.empty()) {
        const Values oldest = aside_.front();
        unreported_ = std::min(unreported_, aside_.size());
        aside_.erase(aside_.begin());
        return oldest;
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
