#pragma once

// Liveliness. A publisher tells of its manual lease through markers in the graph. An automatic one
// runs out while its process is stopped, which the subscriptions see for themselves.

#include "runtime/graph.hpp"
#include "runtime/status.hpp"

namespace floe::ros {

/// A publisher's side. Thread-safe, but only one thread calls `check`.
class Lease {
public:
    Lease(std::shared_ptr<const Participant> participant, const std::string& topic, const Qos& qos,
          Id publisher);

    /// It never waits for the registry.
    void renew();
    /// Reports the lapses since the last call. Returns when to call it again.
    Time check(Time now);

    const std::shared_ptr<Status> lost = std::make_shared<Status>();

private:
    void note_expiry(Time now);
    std::optional<EventSubscriber> mark(Entity::Kind kind, std::uint64_t lapses) const;

    const std::shared_ptr<const Participant> participant_;
    const std::string marker_name_;
    const Id publisher_;
    /// `infinite` if liveliness is automatic, since this process cannot see itself stop.
    const Duration length_;

    std::mutex mutex_;  ///< For the next four.
    Time expiry_;
    bool has_lapsed_ = false;
    std::uint64_t lapses_ = 0;
    std::optional<EventSubscriber> lapse_;

    // Only for `check`.
    std::optional<EventSubscriber> tally_;
    std::uint64_t tallied_ = 0;
    std::uint64_t reported_ = 0;
};

/// A subscription's side: which of its publishers are alive. One thread uses it.
class Liveliness {
public:
    /// `matched` are the publishers among `peers` that the subscription meets.
    void review(const Entities& matched, const Entities& peers);
    /// Reports the changes since the last call. Returns when to call it again.
    Time check(Time now);

    const std::shared_ptr<Status> changed = std::make_shared<Status>();

private:
    struct Record {
        Time expiry = never;  ///< From when it counts as not alive.
        std::uint64_t lapses = 0;
        bool has_lapsed = false;
        /// Whether it has had a lapse and a renewal, in either order, since the last check.
        bool has_turned_twice = false;
        std::optional<bool> is_alive;  ///< As last reported.
    };

    void report(Record& record, std::optional<bool> is_alive);

    std::map<Id, Record> publishers_;
    bool is_first_review_ = true;
};

}  // namespace floe::ros
