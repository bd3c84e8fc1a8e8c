#include "runtime/liveliness.hpp"

#include "messages/failure.hpp"

namespace floe::ros {
namespace {

/// How often a subscription looks for the end of a lapse where it cannot sleep until a renewal:
/// while others keep coming, or if the monitor's wait set is full.
constexpr std::chrono::milliseconds polling_period(10);

Duration manual_lease(const Qos& qos) {
    return qos.manual_liveliness ? qos.lease : infinite;
}

Subscriber<Renewal> subscribe_to_leases(const Participant& participant, const std::string& topic) {
    SubscriberOptions options;
    options.history = 1;
    return checked(participant.subscriber<Renewal>(lease_topic(topic), keep_latest(1), options));
}

}  // namespace

Lease::Lease(const Participant& participant, const std::string& topic, const Qos& qos, Id publisher)
    : publisher_(publisher), length_(manual_lease(qos)) {
    if (length_ == infinite) return;
    PublisherOptions options;
    options.history = 1;
    options.never_block = true;
    renewals_ = checked(participant.publisher<Renewal>(lease_topic(topic), options));
    renew();
}

void Lease::note_expiry(Time now) {
    if (now < expiry_) return;
    expiry_ = never;
    has_lapsed_ = true;
    ++unreported_;
}

void Lease::renew() {
    if (!renewals_) return;
    const std::lock_guard lock(mutex_);
    const Time now = Clock::now();
    note_expiry(now);  // The monitor may be late, or the whole process was stopped.
    if (std::exchange(has_lapsed_, false)) revived_ = now;
    expiry_ = later(now, length_);
    // It needs no chunk and waits for nobody.
    static_cast<void>(renewals_->publish(Renewal{publisher_, expiry_.time_since_epoch().count(),
                                                 revived_.time_since_epoch().count()}));
}

Time Lease::check(Time now) {
    std::unique_lock lock(mutex_);
    note_expiry(now);
    const std::int64_t lapses = std::exchange(unreported_, 0);
    // A lease that is renewed from now on cannot end any sooner than its length from now.
    const Time next = std::min(expiry_, later(now, length_));
    lock.unlock();
    lost->add(lapses);
    return next;
}

Liveliness::Liveliness(const Participant& participant, const std::string& topic)
    : renewals_(subscribe_to_leases(participant, topic)) {}

void Liveliness::review(const Entities& matched) {
    std::set<Id> present;
    for (const auto& publisher : matched) {
        present.insert(present.end(), publisher->id);
        Record& record = records_[publisher->id];
        if (!record.publisher) record.revived = created_;
        record.publisher = publisher;
    }
    for (auto one = records_.begin(); one != records_.end();) {
        const bool has_gone = present.count(one->first) == 0;
        if (has_gone) report(one->second, std::nullopt);
        one = has_gone ? records_.erase(one) : std::next(one);
    }
    for (auto one = last_renewals_.begin(); one != last_renewals_.end();)
        one = present.count(one->first) == 0 ? last_renewals_.erase(one) : std::next(one);
}

/// Whether there were any. It ends even if the publishers renew faster than it reads.
bool Liveliness::read_renewals() {
    bool has_read = false;
    for (std::uint32_t left = 4 * Limits::max_per_topic; left != 0; --left) {
        const auto renewal = renewals_.take();
        if (!renewal) break;
        last_renewals_[(*renewal)->publisher] = **renewal;
        has_read = true;
    }
    return has_read;
}

Time Liveliness::check(Time now, floe::WaitSet& news, std::uint64_t tag) {
    const bool has_read = read_renewals();
    Time next = never;
    bool awaits_renewal = false;  // While every lease runs, renewals need not wake anyone.
    for (auto& [id, record] : records_) {
        // This also holds for a manual lease with no renewal: one that is just starting, or a
        // bag's.
        Time expiry = later(record.publisher->stopped_at, record.publisher->qos.lease);
        bool is_timed = false;
        if (const auto last = last_renewals_.find(id); last != last_renewals_.end()) {
            expiry = Time(Duration(last->second.expiry));
            is_timed = now < expiry;
            if (const Time revived{Duration(last->second.revived)}; revived > record.revived) {
                record.revived = revived;
                report(record, false);
                report(record, true);
            }
        }
        report(record, now < expiry);
        if (now < expiry) next = std::min(next, expiry);
        if (!is_timed && manual_lease(record.publisher->qos) != infinite) awaits_renewal = true;
    }

    const bool should_sleep = awaits_renewal && !has_read;
    if (!should_sleep && std::exchange(is_attached_, false)) news.detach(renewals_);
    if (should_sleep && !is_attached_)
        is_attached_ = static_cast<bool>(news.attach(renewals_, tag));
    return awaits_renewal && !is_attached_ ? std::min(next, now + polling_period) : next;
}

/// Each publisher has an event of its own, so that one's change cannot cancel out another's. None
/// stands for a publisher that has gone.
void Liveliness::report(Record& record, std::optional<bool> is_alive) {
    const std::optional<bool> was_alive = std::exchange(record.is_alive, is_alive);
    const auto change = [&](bool state) {
        return (is_alive == state ? 1 : 0) - (was_alive == state ? 1 : 0);
    };
    changed->add_apart(change(true), change(false));
}

}  // namespace floe::ros
