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

void PublisherWatch::note_message() {
    lease.renew();
    if (!deadline_.is_set()) return;
    const std::lock_guard lock(mutex_);
    deadline_.note_message(Clock::now());
}

void PublisherWatch::clear_callbacks() const {
    deadline_missed->set_callback({});
    lease.lost->set_callback({});
    matches.clear_callbacks();
}

Time PublisherWatch::check(Time now, floe::WaitSet& /*news*/) {
    std::unique_lock lock(mutex_);
    const std::int64_t missed = deadline_.take_missed(now);
    const Time next = deadline_.next_check(now);
    lock.unlock();
    deadline_missed->add(missed);
    return std::min(next, lease.check(now));
}

}  // namespace floe::ros
