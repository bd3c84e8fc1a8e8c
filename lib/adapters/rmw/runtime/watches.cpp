#include "runtime/watches.hpp"

namespace floe::ros {

Entities Matches::review(const Entities& peers) {
    const bool offers = own_.kind == Entity::Kind::publisher;
    const auto opposite = offers ? Entity::Kind::subscription : Entity::Kind::publisher;
    Entities met;
    std::set<Id> seen;
    std::int64_t newly_met = 0;
    for (const auto& peer : peers) {
        if (peer->kind != opposite || peer->qos.avoids_conventions != own_.qos.avoids_conventions)
            continue;
        seen.insert(seen.end(), peer->id);
        const std::int64_t if_new = counted_.count(peer->id) == 0 ? 1 : 0;
        const Policy policy =
            offers ? first_conflict(own_.qos, peer->qos) : first_conflict(peer->qos, own_.qos);
        if (peer->type != own_.type) {
            incompatible_type->add(if_new);
        } else if (policy != Policy::none) {
            incompatible_qos->add(if_new, policy);
        } else {
            met.push_back(peer);
            newly_met += if_new;
        }
    }
    counted_ = std::move(seen);
    const auto present = static_cast<std::int64_t>(met.size());
    matched->add_both(newly_met, present - std::exchange(present_, present));
    return met;
}

void Matches::clear_callbacks() const {
    for (const auto& status : {matched, incompatible_qos, incompatible_type})
        status->set_callback({});
}

PublisherWatch::PublisherWatch(std::shared_ptr<const Participant> participant, std::string topic,
                               const Announcement& own, Id id)
    : matches(own),
      participant_(std::move(participant)),
      topic_(std::move(topic)),
      id_(id),
      lease_(own.qos.manual_liveliness ? own.qos.lease : infinite),
      deadline_(own.qos.deadline),
      expiry_(later(Clock::now(), lease_)) {}

void PublisherWatch::note_message() {
    assert_alive();
    if (!deadline_.is_set()) return;
    const std::lock_guard lock(mutex_);
    deadline_.note_message(Clock::now());
}

void PublisherWatch::assert_alive() {
    if (lease_ == infinite) return;
    const std::lock_guard lock(mutex_);
    expiry_ = later(Clock::now(), lease_);
    owes_lapse_ = false;
    lapse_.reset();
}

void PublisherWatch::close() {
    deadline_missed->set_callback({});
    liveliness_lost->set_callback({});
    matches.clear_callbacks();
    const std::lock_guard lock(mutex_);
    expiry_ = never;
    owes_lapse_ = false;
    lapse_.reset();
}

Time PublisherWatch::check(Time now) {
    std::unique_lock lock(mutex_);
    const bool has_lapsed = now >= expiry_;
    if (has_lapsed) expiry_ = never;
    owes_lapse_ = owes_lapse_ || has_lapsed;
    if (owes_lapse_) {
        Announcement lapse{Announcement::Kind::lapse};
        lapse.number = id_;
        auto made =
            participant_->event_subscriber(std::string(marker_prefix) + topic_, lapse.encode());
        if (made) lapse_ = std::move(*made);
        owes_lapse_ = !lapse_;
    }
    const std::int64_t missed = deadline_.take_missed(now);
    // A lease that is renewed from now on cannot end any sooner than this.
    const Time next = std::min({deadline_.next_check(now), expiry_, later(now, lease_),
                                owes_lapse_ ? now + std::chrono::seconds(1) : never});
    lock.unlock();
    deadline_missed->add(missed);
    liveliness_lost->add(has_lapsed ? 1 : 0);
    return next;
}

void SubscriptionWatch::review(const Entities& peers) {
    std::set<Id> lapsed;
    for (const auto& peer : peers) {
        if (peer->kind == Entity::Kind::lapse) lapsed.insert(peer->number);
    }
    expiries_.clear();
    for (const auto& publisher : matches.review(peers)) {
        expiries_.push_back(lapsed.count(publisher->id) != 0
                                ? Time()
                                : later(publisher->stopped_at, publisher->qos.lease));
    }
}

Time SubscriptionWatch::check(Time now) {
    Time next = inbox_->check_deadline(now);
    std::int64_t alive = 0;
    for (const Time expiry : expiries_) {
        if (expiry <= now) continue;
        ++alive;
        next = std::min(next, expiry);
    }
    const std::int64_t not_alive = static_cast<std::int64_t>(expiries_.size()) - alive;
    liveliness_changed->add_both(alive - alive_, not_alive - not_alive_);
    alive_ = alive;
    not_alive_ = not_alive;
    return next;
}

}  // namespace floe::ros
