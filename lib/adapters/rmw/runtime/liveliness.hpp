#pragma once

// Liveliness. A publisher keeps the end of a manual lease in shared memory, and each subscription
// times that itself, so it is on time even if the publisher's process has stopped. An automatic
// lease runs out while the graph shows that process as stopped.

#include "runtime/monitor.hpp"
#include "runtime/status.hpp"

namespace floe::ros {

/// A manual lease as its last renewal left it, in nanoseconds of `Clock`.
struct Renewal {
    std::int64_t expiry;
    /// When its last lapse ended, for a subscription that did not look in time. 0 before any.
    std::int64_t revived;
};
FLOE_FIELDS(Renewal, expiry, revived);

/// A publisher's side. It does nothing for automatic liveliness. Thread-safe.
class Lease {
public:
    Lease(const Participant& participant, const Qos& qos, Id publisher);

    void renew();
    /// Reports the lapses since the last call. Returns when to call it again.
    Time check(Time now);

    const std::shared_ptr<Status> lost = std::make_shared<Status>();

private:
    void note_expiry(Time now);

    const Duration length_;
    std::mutex mutex_;
    std::optional<floe::Publisher<Renewal>> renewals_;
    Time expiry_ = never;  ///< Also once a lapse has been noted.
    Time revived_;
    bool has_lapsed_ = false;
    std::int64_t unreported_ = 0;
};

/// A subscription's side: which of its publishers are alive. One thread uses it.
class Liveliness {
public:
    explicit Liveliness(std::shared_ptr<const Participant> participant)
        : participant_(std::move(participant)) {}

    /// Gets the publishers that the subscription meets.
    void review(const Entities& matched);
    /// As `Watch::check`.
    Time check(Time now, floe::WaitSet& news);

    const std::shared_ptr<Status> changed = std::make_shared<Status>();

private:
    struct Record {
        std::shared_ptr<const Entity> publisher;
        Time revived;                  ///< Lapses that ended by then are known, or no concern.
        std::optional<bool> is_alive;  ///< As last reported.
        std::optional<Latest<Renewal>> renewals;
        bool is_awaited = false;  ///< Whether those are attached.
    };

    Time check_one(Record& record, Time now, floe::WaitSet& news);
    void report(Record& record, std::optional<bool> is_alive);

    const std::shared_ptr<const Participant> participant_;
    const Time created_ = Clock::now();
    std::map<Id, Record> records_;
};

}  // namespace floe::ros
