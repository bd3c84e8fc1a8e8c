#pragma once

// The QoS events of publishers and subscriptions.

#include "runtime/inbox.hpp"
#include "runtime/liveliness.hpp"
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
    PublisherWatch(const Participant& participant, const std::string& topic,
                   const Announcement& own, Id id)
        : matches(own), lease(participant, topic, own.qos, id), deadline_(own.qos.deadline) {}

    void note_message();
    void clear_callbacks() const;

    void review(const Entities& peers) override { matches.review(peers); }
    Time check(Time now, floe::WaitSet& news) override;

    Matches matches;
    const std::shared_ptr<Status> deadline_missed = std::make_shared<Status>();
    Lease lease;

private:
    std::mutex mutex_;
    Deadline deadline_;
};

class SubscriptionWatch final : public Watch {
public:
    SubscriptionWatch(const Announcement& own, std::shared_ptr<Inbox> inbox)
        : matches(own), inbox_(std::move(inbox)) {}

    void review(const Entities& peers) override { matches.review(peers); }
    Time check(Time now, floe::WaitSet& /*news*/) override { return inbox_->check_deadline(now); }

    Matches matches;

private:
    const std::shared_ptr<Inbox> inbox_;
};

/// Only a subscription that asks for that event has one.
class LivelinessWatch final : public Watch {
public:
    LivelinessWatch(const Participant& participant, const std::string& topic, Announcement own)
        : liveliness(participant, topic), matches_(std::move(own)) {}

    void review(const Entities& peers) override { liveliness.review(matches_.review(peers)); }
    Time check(Time now, floe::WaitSet& news) override {
        return liveliness.check(now, news, tag());
    }

    Liveliness liveliness;

private:
    Matches matches_;
};

}  // namespace floe::ros
