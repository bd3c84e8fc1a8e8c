// Who is woken when something arrives in an inbox.

#include "runtime/inbox.hpp"
#include "runtime/wait_set.hpp"

namespace floe::ros {
namespace {

/// A deep inbox leaves so many in shared memory, for so long, so that a reader that keeps up gets
/// no copies.
constexpr std::uint64_t spared_from_backlog = 4;
constexpr std::chrono::milliseconds sweep_period(250);

}  // namespace

void Inbox::add_queue(std::unique_ptr<Queue> queue) {
    const std::lock_guard lock(mutex_);
    opened_ = Clock::now();
    Queue& added = *queues_.emplace_back(std::move(queue));
    const auto set = set_.lock();
    try {
        if (is_relayed_ || (set && !added.attach(*set, tag_of(this)))) hand_to_relay();
    } catch (...) {
        queues_.pop_back();
        throw;
    }
}

void Inbox::close() {
    set_callback({});
    // Destroyed after the mutex is free, since that waits for the relays' calls.
    std::vector<std::unique_ptr<Queue>> queues;
    std::optional<Trigger> messenger;
    std::optional<Timer> sweeper;
    const std::lock_guard lock(mutex_);
    queues.swap(queues_);
    messenger.swap(messenger_);
    sweeper.swap(sweeper_);
    backlog_.clear();
    is_relayed_ = is_all_relayed_ = true;
}

bool Inbox::poll() {
    if (has_backlog_) return true;
    if (!is_relayed_) return false;
    const std::lock_guard lock(mutex_);
    return !backlog_.empty() || unread() != 0;
}

void Inbox::enter(WaitSet& set) {
    Waitable::enter(set);
    if (is_all_relayed_) return;
    const std::lock_guard lock(mutex_);
    const auto& sources = set.sources();
    if (!set_.owner_before(sources) && !sources.owner_before(set_)) return;
    if (is_relayed_ || is_awaited(&set)) return hand_to_relay();
    detach();
    set.remember(std::static_pointer_cast<Inbox>(shared_from_this()));
    set_ = sources;
    for (const auto& queue : queues_) {
        if (!queue->attach(*sources, tag_of(this))) return hand_to_relay();
    }
}

void Inbox::detach_from(const WaitSet& set) {
    const std::lock_guard lock(mutex_);
    if (set_.lock() == set.sources()) detach();
}

void Inbox::detach() {
    if (const auto set = std::exchange(set_, {}).lock()) {
        for (const auto& queue : queues_) queue->detach(*set);
    }
}

/// If it throws, the next call goes on from there.
void Inbox::hand_to_relay() {
    detach();
    // First, since `poll` must look at the queues by the time that the relay wakes a set.
    is_relayed_ = true;
    is_all_relayed_ = false;
    notify();
    if (options_.qos.is_strict() && !sweeper_) {
        Timer timer = checked(Timer::every(sweep_period));
        relays_->draining.add(
            [&](Listener& listener) { return listener.attach(timer, [this] { drain(0); }); });
        sweeper_ = std::move(timer);
    }
    Relay& relay = options_.qos.is_deep() ? relays_->draining : relays_->calling;
    for (; relayed_ < queues_.size(); ++relayed_) {
        relay.add([&](Listener& listener) {
            return queues_[relayed_]->attach(listener, [this] { on_arrival(); });
        });
    }
    is_all_relayed_ = true;
}

void Inbox::on_arrival() {
    if (options_.qos.is_deep()) return drain(spared_from_backlog);
    notify();
    report_arrivals();
}

void Inbox::drain(std::uint64_t spared) {
    const auto keep_alive = weak_from_this().lock();  // A callback may destroy this inbox's owner.
    News news;
    std::unique_lock lock(mutex_);
    fill_backlog(spared, news);
    if (messenger_) messenger_->fire();
    lock.unlock();
    notify();
    tell(news);
}

void Inbox::set_callback(Callback callback) {
    const auto keep_alive = weak_from_this().lock();
    const std::lock_guard calling(callback_mutex_);
    if (callback) {
        const std::lock_guard lock(mutex_);
        if (!callback_) reported_ = std::max(reported_, pulled_ - backlog_.size() + lost());
        if (!messenger_ && (options_.qos.is_deep() || deadline_.is_set())) {
            Trigger trigger = checked(Trigger::create());
            relays_->calling.add([&](Listener& listener) {
                return listener.attach(trigger, [this] { report_arrivals(); });
            });
            messenger_ = std::move(trigger);
        }
        hand_to_relay();
    }
    callback_ = std::move(callback);
    report_arrivals();
}

void Inbox::report_arrivals() {
    const auto keep_alive = weak_from_this().lock();
    const std::lock_guard calling(callback_mutex_);
    if (!callback_) return;
    std::unique_lock lock(mutex_);
    // In this order, a message that is overwritten in between is counted late, and never twice.
    const std::uint64_t gone = pulled_ + lost();
    const std::uint64_t arrived = std::max(gone + unread(), reported_);
    std::uint64_t count = arrived - std::exchange(reported_, arrived);
    lock.unlock();
    if (options_.is_topic) count = std::min(count, options_.qos.capacity());
    call_back(callback_, static_cast<std::size_t>(count));
}

}  // namespace floe::ros
