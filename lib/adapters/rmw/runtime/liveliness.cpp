#include "runtime/liveliness.hpp"

#include "messages/failure.hpp"

namespace floe::ros {
namespace {

/// How often a subscription looks for a renewal if the monitor's wait set is full.
constexpr std::chrono::milliseconds crowded_period(10);

Duration manual_lease(const Qos& qos) {
    return qos.manual_liveliness ? qos.lease : infinite;
}

std::string lease_topic(Id publisher) {
    return std::string(lease_prefix) + std::to_string(publisher);
}

}  // namespace

Lease::Lease(const Participant& participant, const Qos& qos, Id publisher)
    : length_(manual_lease(qos)) {
    if (length_ == infinite) return;
    PublisherOptions options;
    options.history = 1;
    options.never_block = true;
    renewals_ = checked(participant.publisher<Renewal>(lease_topic(publisher), options));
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
    static_cast<void>(renewals_->publish(
        Renewal{expiry_.time_since_epoch().count(), revived_.time_since_epoch().count()}));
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
}

Time Liveliness::check(Time now, floe::WaitSet& news) {
    Time next = never;
    std::optional<Error> failure;
    for (auto& [id, record] : records_) {
        if (!record.renewals && manual_lease(record.publisher->qos) != infinite) {
            if (auto opened = participant_->latest<Renewal>(lease_topic(id))) {
                record.renewals = std::move(*opened);
            } else {
                failure = opened.error();
            }
        }
        next = std::min(next, check_one(record, now, news));
    }
    // Only now, so that the other publishers are served. The monitor warns, and tries again.
    if (failure) throw Failure(failure->message());
    return next;
}

Time Liveliness::check_one(Record& record, Time now, floe::WaitSet& news) {
    // This also holds for a manual lease with no renewals: one that is just starting, or a bag's.
    Time expiry = later(record.publisher->stopped_at, record.publisher->qos.lease);
    bool is_timed = false;
    if (record.renewals) {
        if (const auto renewal = record.renewals->get()) {
            expiry = Time(Duration(renewal->expiry));
            is_timed = now < expiry;
            const Time revived{Duration(renewal->revived)};
            if (revived > record.revived) {
                record.revived = revived;
                report(record, false);
                report(record, true);
            }
        }
    }
    report(record, now < expiry);
    const Time next = now < expiry ? expiry : never;
    if (!record.renewals) return next;

    // While a lease runs, its renewals need not wake anyone.
    if (is_timed && std::exchange(record.is_awaited, false)) news.detach(*record.renewals);
    if (!is_timed && !record.is_awaited)
        record.is_awaited = static_cast<bool>(news.attach(*record.renewals, Watch::news_tag));
    return is_timed || record.is_awaited ? next : now + crowded_period;
}

/// Each publisher has an event of its own, so that one's change cannot cancel out another's. None
/// stands for a publisher that has gone.
void Liveliness::report(Record& record, std::optional<bool> is_alive) {
    const std::optional<bool> was_alive = std::exchange(record.is_alive, is_alive);
    if (was_alive == false && is_alive == true)
        changed->set_aside();  // Or nobody would see the lapse.
    const auto change = [&](bool state) {
        return (is_alive == state ? 1 : 0) - (was_alive == state ? 1 : 0);
    };
    changed->add_both(change(true), change(false));
}

}  // namespace floe::ros
