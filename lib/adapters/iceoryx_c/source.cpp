#include "source.hpp"

#include <algorithm>

#include "reactor.hpp"

namespace floe::iox {

Source::Route Source::route() noexcept {
    const Lock lock(mutex_);
    return route_;
}

Source::Connection Source::connect(Route route) noexcept {
    const Lock lock(mutex_);
    if (is_ending_) return Connection::ending;
    if (route_.reactor) return Connection::taken;
    route_ = std::move(route);
    wire(nudge_, true);
    wire_all(true);
    return Connection::made;
}

void Source::disconnect(bool is_being_called) noexcept {
    Route dropped_after_the_lock;
    const Lock lock(mutex_);
    wire_all(false);
    wire(nudge_, false);
    std::swap(route_, dropped_after_the_lock);
    if (!is_being_called) return;
    const std::shared_ptr<Reactor>& left = dropped_after_the_lock.reactor;
    const auto is_redundant = [&](const std::weak_ptr<Reactor>& one) {
        return one.expired() || !(one.owner_before(left) || left.owner_before(one));
    };
    earlier_.erase(std::remove_if(earlier_.begin(), earlier_.end(), is_redundant), earlier_.end());
    earlier_.push_back(left);
}

void Source::disconnect_at_exit() noexcept {
    Route dropped_after_the_lock;
    if (const Lock lock = lock_at_exit(mutex_)) std::swap(route_, dropped_after_the_lock);
}

void Source::leave_reactors() noexcept {
    Lock lock(mutex_);
    is_ending_ = true;
    std::vector<std::weak_ptr<Reactor>> reactors = earlier_;
    reactors.push_back(route_.reactor);
    lock.unlock();
    for (const auto& one : reactors) {
        if (const auto reactor = one.lock()) reactor->detach(*this);
    }
}

}  // namespace floe::iox
