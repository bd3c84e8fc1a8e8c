#pragma once

// Liveliness. A publisher keeps the end of a manual lease in shared memory, and each subscription
// times that itself, so it is on time even if the publisher's process has stopped. An automatic
// lease runs out while the graph shows that process as stopped.
//
// Both sides make their endpoints on the program's thread. On the monitor's, a process that is
// stopped inside the registry would hold up every event.

#include "runtime/monitor.hpp"
#include "runtime/status.hpp"

namespace floe::ros {

/// A manual lease as its last renewal left it, in nanoseconds of `Clock`.
struct Renewal {
    Id publisher;
    std::int64_t expiry;
    /// When its last lapse ended, for a subscription that did not look in time. 0 before any.
    std::int64_t revived;
};
FLOE_FIELDS(Renewal, publisher, expiry, revived);

/// A publisher's side. It does nothing for automatic liveliness. Thread-safe.
class Lease {
public:
    Lease(const Participant& participant, const std::string& topic, const Qos& qos, Id publisher);

    void renew();
    /// Reports the lapses since the last call. Returns when to call it again.
    Time check(Time now);

    const std::shared_ptr<Status> lost = std::make_shared<Status>();

private:
    void note_expiry(Time now);

    const Id publisher_;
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
    Liveliness(const Participant& participant, const std::string& topic);

    /// Gets the publishers that the subscription meets.
    void review(const Entities& matched);
    /// As `Watch::check`.
    Time check(Time now, floe::WaitSet& news, std::uint64_t tag);

    const std::shared_ptr<Status> changed = std::make_shared<Status>();

private:
    struct Record {
        std::shared_ptr<const Entity> publisher;
        Time revived;                  ///< Lapses that ended by then are known, or no concern.
        std::optional<bool> is_alive;  ///< As last reported.
    };

    bool read_renewals();
    void report(Record& record, std::optional<bool> is_alive);

    const Time created_ = Clock::now();
    Subscriber<Renewal> renewals_;
    bool is_attached_ = false;
    /// By publisher. One may come before the review that has its publisher.
    std::map<Id, Renewal> last_renewals_;
    std::map<Id, Record> records_;
};

}  // namespace floe::ros
