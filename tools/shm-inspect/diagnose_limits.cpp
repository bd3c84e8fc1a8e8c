#include <algorithm>
#include <map>

#include "diagnoses.hpp"
#include "lookup.hpp"
#include "stop.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

/// Compares the endpoints of a domain with what they were a moment before.
class LimitCheck {
public:
    LimitCheck(const floe::Snapshot& earlier, const floe::Snapshot& now, Findings& findings)
        : now_(now), findings_(findings) {
        for (const auto& topic : earlier.topics) {
            for (const auto& one : topic.publishers) publishers_[one.id] = &one;
            for (const auto& one : topic.subscribers) subscribers_[one.id] = &one;
        }
        for (const auto& service : earlier.services) {
            if (service.server) subscribers_[service.server->id] = &*service.server;
        }
    }

    void run() {
        for (const auto& topic : now_.topics) {
            for (const auto& one : topic.publishers) {
                check_loans(topic, one);
                check_timeouts(topic, one);
            }
            for (const auto& one : topic.subscribers) {
                check_held(topic.name, one, "SubscriberOptions");
                check_deadline(topic, one);
            }
        }
        for (const auto& service : now_.services) {
            if (service.server) check_held(service.name, *service.server, "ServerOptions");
        }
    }

private:
    std::string who(floe::Id participant) const { return describe_participant(now_, participant); }

    bool has_been_silent(const floe::PublisherInfo& publisher) const {
        const auto then = publishers_.find(publisher.id);
        return then != publishers_.end() && then->second->published == publisher.published;
    }

    void check_loans(const floe::TopicInfo& topic, const floe::PublisherInfo& one) {
        // One with a single loan has all its loans out whenever it fills a sample.
        const bool is_stuck =
            one.all_loans_out && has_been_silent(one) && publishers_.at(one.id)->all_loans_out;
        if (one.refused_loans == 0 && !is_stuck) return;
        const bool may_be_meant = one.refused_loans == 0 && one.max_loans == 1;
        findings_.push_back(
            {may_be_meant ? Severity::note : Severity::problem, "loans_out",
             concat(who(one.participant), is_stuck ? " has" : " has had", " all its ",
                    counted(one.max_loans, "loan"), " on ", quote(topic.name), " out",
                    is_stuck ? ", and publishes none" : "", '.',
                    one.refused_loans == 0 ? ""
                                           : concat(" That has failed ",
                                                    counted(one.refused_loans, "more loan"), '.')),
             "Publish or drop each loan, and look for one that is kept by mistake. If it needs "
             "more "
             "at once, raise PublisherOptions::max_loans."});
    }

    void check_timeouts(const floe::TopicInfo& topic, const floe::PublisherInfo& one) {
        if (one.timeouts == 0) return;
        const bool is_there = find_participant(now_, one.held_back_by) != nullptr;
        findings_.push_back(
            {is_there ? Severity::problem : Severity::note, "publish_timeouts",
             concat("A publish of ", who(one.participant), " on ", quote(topic.name),
                    " has timed out ", counted(one.timeouts, "time"),
                    ", last at the full queue of a lossless subscriber ",
                    is_there ? "in " + who(one.held_back_by) : "that has gone since", '.'),
             "Have that subscriber take samples sooner, raise its depth, or let it use "
             "keep_latest. "
             "To wait longer, raise PublisherOptions::max_block."});
    }

    void check_held(const std::string& name, const floe::SubscriberInfo& one, const char* options) {
        const auto then = subscribers_.find(one.id);
        const bool is_stuck =
            then != subscribers_.end() && is_stuck_at_max_held(*then->second, one);
        if (one.refused_takes == 0 && !is_stuck) return;
        const bool may_be_meant = one.refused_takes == 0 && one.max_held == 1 && one.unread == 0;
        findings_.push_back(
            {may_be_meant ? Severity::note : Severity::problem, "max_held",
             concat(who(one.participant), is_stuck ? " holds " : " has held ",
                    counted(one.max_held, "sample"), " of ", quote(name), ", which is its max_held",
                    is_stuck ? ", and can take no more" : "", '.',
                    one.refused_takes == 0
                        ? ""
                        : concat(" That has failed ", counted(one.refused_takes, "take"), '.')),
             concat("Release samples sooner, and look for one that is kept by mistake. If it needs "
                    "more at once, raise ",
                    options, "::max_held.")});
    }

    void check_deadline(const floe::TopicInfo& topic, const floe::SubscriberInfo& one) {
        const auto is_silent = [this](const floe::PublisherInfo& publisher) {
            return has_been_silent(publisher);
        };
        const auto then = subscribers_.find(one.id);
        // It may not have asked yet, and then has not been told.
        const bool is_overdue =
            one.deadline <= time_between_looks && then != subscribers_.end() &&
            then->second->taken == one.taken &&
            std::all_of(topic.publishers.begin(), topic.publishers.end(), is_silent);
        if (one.missed_deadlines == 0 && !is_overdue) return;
        std::vector<std::string> publishers;
        publishers.reserve(topic.publishers.size());
        for (const auto& publisher : topic.publishers)
            publishers.push_back(who(publisher.participant));
        findings_.push_back(
            {Severity::problem, "deadline_missed",
             concat(quote(topic.name), " has been silent for longer than the deadline of ",
                    time_span(in_seconds(one.deadline)), " that ", who(one.participant), " has set",
                    one.missed_deadlines > 1 ? concat(", ", one.missed_deadlines, " times") : "",
                    '.', is_overdue ? " It still is." : ""),
             concat(publishers.empty() ? "Start a publisher"
                                       : concat("Find out what delays ", listed(publishers)),
                    ", or raise SubscriberOptions::deadline.")});
    }

    const floe::Snapshot& now_;
    Findings& findings_;
    std::map<floe::Id, const floe::PublisherInfo*> publishers_;  ///< As they were, like the next.
    std::map<floe::Id, const floe::SubscriberInfo*> subscribers_;
};

}  // namespace

bool is_stuck_at_max_held(const floe::SubscriberInfo& earlier, const floe::SubscriberInfo& now) {
    return now.max_held != 0 && std::min(earlier.held, now.held) >= now.max_held &&
           now.taken <= earlier.taken;
}

bool is_near_a_limit(const floe::Snapshot& snapshot) {
    const auto is_near = [](const floe::SubscriberInfo& one) {
        return one.held >= one.max_held || one.refused_takes != 0 || one.deadline != floe::forever;
    };
    const auto has_trouble = [](const floe::PublisherInfo& one) {
        return one.all_loans_out || one.refused_loans != 0 || one.timeouts != 0;
    };
    return std::any_of(snapshot.topics.begin(), snapshot.topics.end(),
                       [&](const auto& topic) {
                           return std::any_of(topic.subscribers.begin(), topic.subscribers.end(),
                                              is_near) ||
                                  std::any_of(topic.publishers.begin(), topic.publishers.end(),
                                              has_trouble);
                       }) ||
           std::any_of(
               snapshot.services.begin(), snapshot.services.end(),
               [&](const auto& service) { return service.server && is_near(*service.server); });
}

void check_limits(const floe::Snapshot& earlier, const floe::Snapshot& now, Findings& findings) {
    LimitCheck(earlier, now, findings).run();
}

}  // namespace tools::shm_inspect
