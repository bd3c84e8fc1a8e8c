#include <map>

#include "diagnoses.hpp"
#include "lookup.hpp"
#include "names.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

/// Calls `visit(name, queue, is_server)` for the subscribers of topics and events, and for servers.
template <class Visitor>
void for_each_queue(const floe::Snapshot& snapshot, const Visitor& visit) {
    for (const auto* named : {&snapshot.topics, &snapshot.events}) {
        for (const auto& topic : *named) {
            if (is_ros_internal(topic)) continue;
            for (const auto& subscriber : topic.subscribers) visit(topic.name, subscriber, false);
        }
    }
    for (const auto& service : snapshot.services) {
        if (service.server) visit(service.name, *service.server, true);
    }
}

}  // namespace

void check_liveness(const floe::Snapshot& snapshot, Findings& findings) {
    for (const auto& one : snapshot.participants) {
        if (one.state == floe::Liveness::alive) continue;
        const std::string who = describe_participant(snapshot, one.id);
        const std::string chunks = counted(belongings_of(snapshot, one.id).chunks, "chunk");
        if (one.state == floe::Liveness::dead) {
            findings.push_back({Severity::problem, "dead_participant",
                                concat(who, " has died, and no survivor has cleaned up its ",
                                       chunks, " and its endpoints yet."),
                                "Restart it. Any participant whose heartbeat runs cleans up."});
            continue;
        }
        findings.push_back(
            {Severity::problem, "unresponsive",
             concat(who, " has no heartbeat: it is stopped, in a debugger or starved of CPU. It ",
                    "keeps ", chunks, '.'),
             "Resume it (kill -CONT) or end it. Without a background thread, it must call "
             "housekeep() once every heartbeat."});
    }
}

bool has_backlog(const floe::Snapshot& snapshot) {
    bool found = false;
    for_each_queue(snapshot, [&](const std::string&, const floe::SubscriberInfo& queue, bool) {
        found = found || queue.full || queue.lost != 0;
    });
    return found;
}

void check_backlogs(const floe::Snapshot& earlier, const floe::Snapshot& now, Findings& findings) {
    std::map<floe::Id, const floe::SubscriberInfo*> before;
    for_each_queue(earlier, [&](const std::string&, const floe::SubscriberInfo& queue, bool) {
        before[queue.id] = &queue;
    });
    for_each_queue(now, [&](const std::string& name, const floe::SubscriberInfo& queue,
                            bool is_server) {
        const auto then = before.find(queue.id);
        // A deeper queue would not help one that can take nothing.
        if (then == before.end() || is_stuck_at_max_held(*then->second, queue)) return;
        const bool stays_full = queue.full && then->second->full;
        const bool loses = queue.lost > then->second->lost || (stays_full && queue.lost != 0);
        if (!(queue.delivery.lossless ? stays_full : loses)) return;

        const std::string start = concat(describe_participant(now, queue.participant),
                                         " does not keep up with ", quote(name), ": ");
        const std::string delivery = name_with_depth(queue.delivery);
        if (is_server) {
            findings.push_back({Severity::problem, "slow_server",
                                start + "its queue of requests is full, so a client must wait.",
                                "Take requests faster, or raise ServerOptions::queue."});
        } else if (queue.delivery.lossless) {
            findings.push_back(
                {Severity::problem, "slow_subscriber",
                 concat(start, "its ", delivery, " queue is full, which holds the publisher back."),
                 "Take samples faster, raise the depth, or subscribe with keep_latest."});
        } else {
            // With a depth of 1 it asks for the newest value only.
            findings.push_back({queue.delivery.depth == 1 ? Severity::note : Severity::problem,
                                "slow_subscriber",
                                concat(start, "with ", delivery, " it has lost ",
                                       counted(queue.lost, "sample"), '.'),
                                "Take samples faster, or raise the depth. To lose none, subscribe "
                                "with lossless."});
        }
    });
}

}  // namespace tools::shm_inspect
