#include "runtime/liveliness.hpp"

namespace floe::ros {

Lease::Lease(std::shared_ptr<const Participant> participant, const std::string& topic,
             const Qos& qos, Id publisher)
    : participant_(std::move(participant)),
      marker_name_(std::string(marker_prefix) + topic),
      publisher_(publisher),
      length_(qos.manual_liveliness ? qos.lease : infinite),
      expiry_(later(Clock::now(), length_)) {}

void Lease::note_expiry(Time now) {
    if (has_lapsed_ || now < expiry_) return;
    has_lapsed_ = true;
    ++lapses_;
}

void Lease::renew() {
    if (length_ == infinite) return;
    const std::lock_guard lock(mutex_);
    const Time now = Clock::now();
    note_expiry(now);  // The monitor may be late, or the whole process was stopped.
    expiry_ = later(now, length_);
    has_lapsed_ = false;
    lapse_.reset();
}

/// None if the registry has no room.
std::optional<EventSubscriber> Lease::mark(Entity::Kind kind, std::uint64_t lapses) const {
    Announcement marker{kind};
    marker.number = publisher_;
    marker.lapses = lapses;
    auto made = participant_->event_subscriber(marker_name_, marker.encode());
    return made ? std::optional(std::move(*made)) : std::nullopt;
}

Time Lease::check(Time now) {
    std::unique_lock lock(mutex_);
    note_expiry(now);
    const std::uint64_t lapses = lapses_;
    const bool needs_lapse = has_lapsed_ && !lapse_;
    lock.unlock();

    // In this order, since a tally with no lapse says that the lease has been renewed.
    auto lapse = needs_lapse ? mark(Entity::Kind::lapse, lapses) : std::nullopt;
    if (tallied_ != lapses && (lapse || !needs_lapse)) {
        if (auto tally = mark(Entity::Kind::tally, lapses)) {
            tally_ = std::move(tally);
            tallied_ = lapses;
        }
    }

    lock.lock();
    if (lapse && has_lapsed_ && lapses_ == lapses) lapse_.swap(lapse);
    const bool owes_marker = tallied_ != lapses_ || (has_lapsed_ && !lapse_);
    // A lease that is renewed from now on cannot end any sooner than its length from now.
    const Time next = std::min({has_lapsed_ ? never : expiry_, later(now, length_),
                                owes_marker ? now + std::chrono::seconds(1) : never});
    lock.unlock();
    lapse.reset();  // If it has ended already, and before a callback can hold this thread.
    lost->add(static_cast<std::int64_t>(lapses - std::exchange(reported_, lapses)));
    return next;
}

void Liveliness::review(const Entities& matched, const Entities& peers) {
    struct Told {
        std::uint64_t lapses = 0;
        bool has_lapsed = false;
    };
    std::map<Id, Told> told;
    for (const auto& peer : peers) {
        if (!peer->is_about_lease()) continue;
        Told& one = told[peer->number];
        one = {std::max(one.lapses, peer->lapses),
               one.has_lapsed || peer->kind == Entity::Kind::lapse};
    }

    std::map<Id, Record> present;
    for (const auto& publisher : matched) {
        const auto known = publishers_.find(publisher->id);
        Record record = known != publishers_.end() ? known->second : Record();
        const auto markers = told.find(publisher->id);
        const auto [lapses, has_lapsed] = markers != told.end() ? markers->second : Told();
        // What came before this subscription is no news, nor a lapse that a stop has shown.
        const bool is_stopped = publisher->stopped_at != never;
        record.has_turned_twice = lapses > record.lapses && has_lapsed == record.has_lapsed &&
                                  !is_first_review_ && !is_stopped;
        record.lapses = std::max(record.lapses, lapses);
        record.has_lapsed = has_lapsed;
        record.expiry = has_lapsed ? Time() : later(publisher->stopped_at, publisher->qos.lease);
        present.emplace_hint(present.end(), publisher->id, record);
    }
    is_first_review_ = false;

    for (auto& [id, record] : std::exchange(publishers_, std::move(present))) {
        if (publishers_.count(id) == 0) report(record, std::nullopt);
    }
}

Time Liveliness::check(Time now) {
    Time next = never;
    for (auto& [id, record] : publishers_) {
        const bool is_alive = now < record.expiry;
        if (is_alive) next = std::min(next, record.expiry);
        if (std::exchange(record.has_turned_twice, false) && record.is_alive != !is_alive) {
            report(record, !is_alive);
            changed->set_aside();
        }
        report(record, is_alive);
    }
    return next;
}

/// Each publisher has an event of its own, so that one's change cannot cancel out another's. None
/// stands for a publisher that has gone.
void Liveliness::report(Record& record, std::optional<bool> is_alive) {
    const std::optional<bool> was_alive = std::exchange(record.is_alive, is_alive);
    const auto change = [&](bool state) {
        return (is_alive == state ? 1 : 0) - (was_alive == state ? 1 : 0);
    };
    changed->add_both(change(true), change(false));
}

}  // namespace floe::ros
