#pragma once

// The QoS events of publishers and subscriptions.

#include "runtime/inbox.hpp"
#include "runtime/monitor.hpp"

namespace floe::ros {

/// Counts, once each, the peers on the other side of an endpoint's topic.
class Matches {
public:
    explicit Matches(Announcement own) : own_(std::move(own)) {}

    /// Returns those that it meets.
    Entities review(const Entities& peers);
    void clear_callbacks() const;

    const std::shared_ptr<Status> matched = std::make_shared<Status>();
    const std::shared_ptr<Status> incompatible_qos = std::make_shared<Status>();
    const std::shared_ptr<Status> incompatible_type = std::make_shared<Status>();

private:
    Announcement own_;
    std::set<Id> counted_;
    std::int64_t present_ = 0;  ///< How many it met at the last review.
};

/// Thread-safe.
class PublisherWatch final : public Watch {
public:
    PublisherWatch(std::shared_ptr<const Participant> participant, std::string topic,
                   const Announcement& own, Id id);

    void note_message();
    void assert_alive();
    void close();

    void review(const Entities& peers) override { matches.review(peers); }
    Time check(Time now) override;

    Matches matches;
    const std::shared_ptr<Status> deadline_missed = std::make_shared<Status>();
    const std::shared_ptr<Status> liveliness_lost = std::make_shared<Status>();

private:
    const std::shared_ptr<const Participant> participant_;
    const std::string topic_;
    const Id id_;
    /// `infinite` if liveliness is automatic, since this process cannot see itself stop.
    const Duration lease_;

    std::mutex mutex_;
    Deadline deadline_;
    Time expiry_;                           ///< Of the lease. `never` once that has been noticed.
    std::optional<EventSubscriber> lapse_;  ///< What tells the subscriptions.
    bool owes_lapse_ = false;               ///< Whether the registry has had no room for that yet.
};

class SubscriptionWatch final : public Watch {
public:
    SubscriptionWatch(const Announcement& own, std::shared_ptr<Inbox> inbox)
        : matches(own), inbox_(std::move(inbox)) {}

    void review(const Entities& peers) override;
    Time check(Time now) override;

    Matches matches;
    const std::shared_ptr<Status> liveliness_changed = std::make_shared<Status>();

private:
    const std::shared_ptr<Inbox> inbox_;
    /// For each matched publisher, from when it counts as not alive.
    std::vector<Time> expiries_;
    std::int64_t alive_ = 0;
    std::int64_t not_alive_ = 0;
};

}  // namespace floe::ros
