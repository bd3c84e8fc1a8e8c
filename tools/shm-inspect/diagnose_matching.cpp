#include <algorithm>
#include <map>

#include "diagnoses.hpp"
#include "lookup.hpp"
#include "near_miss.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

/// Without ASCII case and white space.
std::string folded(const std::string& name) {
    std::string key;
    for (const char byte : name) {
        if (byte == ' ' || (byte >= '\t' && byte <= '\r')) continue;
        key += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
    }
    return key;
}

bool has_both_sides(const floe::TopicInfo& topic) {
    return !topic.publishers.empty() && !topic.subscribers.empty();
}

bool has_both_sides(const floe::ServiceInfo& service) {
    return service.server && !service.clients.empty();
}

template <class Info>
void check_spellings(const char* plural, const std::vector<Info>& named, Findings& findings) {
    struct Group {
        std::vector<std::string> names;
        bool all_connected = true;
    };
    std::map<std::string, Group> groups;
    for (const Info& one : named) {
        Group& group = groups[folded(one.name)];
        group.names.push_back(quote(one.name));
        group.all_connected = group.all_connected && has_both_sides(one);
    }
    for (const auto& entry : groups) {
        const Group& group = entry.second;
        if (group.names.size() < 2) continue;
        findings.push_back(
            {group.all_connected ? Severity::note : Severity::problem, "similar_names",
             concat("The ", plural, ' ', listed(group.names), " differ only in case or spaces."),
             "Names match byte for byte. Spell it the same way in every program."});
    }
}

template <class Endpoint>
std::string owners_of(const floe::Snapshot& snapshot, const std::vector<Endpoint>& endpoints) {
    std::vector<std::string> names;
    names.reserve(endpoints.size());
    for (const auto& one : endpoints) {
        names.push_back(describe_participant(snapshot, one.participant));
    }
    return listed(names);
}

/// A name that nobody provides, beside one that somebody does. `providers` has each name that is
/// provided, and who does that.
std::optional<Finding> find_slip(const std::string& start, const std::string& name,
                                 const char* provider,
                                 const std::map<std::string, std::string>& providers) {
    std::vector<std::string> names;
    names.reserve(providers.size());
    for (const auto& one : providers) names.push_back(one.first);
    const auto meant = find_near_miss(name, names);
    if (!meant) return std::nullopt;
    return Finding{
        Severity::problem, "misspelled_name",
        concat(start, ", and has no ", provider, ", but ", quote(*meant), " has one in ",
               providers.at(*meant), '.'),
        concat("Names match byte for byte. Use ", quote(*meant), " in both programs. If ",
               quote(name), " is right, start its ", provider, '.')};
}

std::map<std::string, std::string> providers_among(const floe::Snapshot& snapshot,
                                                   const std::vector<floe::TopicInfo>& topics) {
    std::map<std::string, std::string> providers;
    for (const auto& topic : topics) {
        if (!topic.publishers.empty())
            providers[topic.name] = owners_of(snapshot, topic.publishers);
    }
    return providers;
}

/// A pattern's subscriber waits for nobody: it is only left from a publisher that has gone.
bool is_awaited(const floe::TopicInfo& topic) {
    return std::any_of(topic.subscribers.begin(), topic.subscribers.end(),
                       [](const auto& one) { return !one.by_pattern; });
}

std::string how_to_read(const floe::Config& config, const std::string& segment) {
    for (const auto& one : config.segments) {
        if (one.name != segment) continue;
        for (const std::string* group : {&one.reader, &one.writer, &config.group}) {
            if (!group->empty()) return concat("Run the subscriber in group ", quote(*group), '.');
        }
    }
    return "Run the subscriber as the user who made the domain, or give the segment a reader "
           "group.";
}

Finding explain_refusal(const floe::Snapshot& snapshot, const floe::TopicInfo& topic,
                        const floe::SubscriberInfo& subscriber,
                        const floe::PublisherInfo& publisher, floe::RefusalInfo::Reason reason) {
    using Reason = floe::RefusalInfo::Reason;
    const std::string start =
        concat(describe_participant(snapshot, subscriber.participant), " gets nothing on ",
               quote(topic.name), " from ", describe_participant(snapshot, publisher.participant));
    const std::string segment = quote(publisher.segment);
    switch (reason) {
        case Reason::wrong_type:
            return {Severity::problem, "type_mismatch",
                    concat(start, ": it expects ",
                           subscriber.type ? floe::to_string(*subscriber.type) : "another type",
                           ", and the publisher sends ", floe::to_string(publisher.type),
                           subscriber.type ? ": " + floe::first_difference(
                                                        publisher.type, "at the publisher",
                                                        *subscriber.type, "at the subscriber")
                                           : "",
                           '.'),
                    "Build both with one definition of the type, or use two topics."};
        case Reason::unreadable:
            return {Severity::problem, "permission_denied",
                    concat(start, ": it may not read segment ", segment, '.'),
                    how_to_read(snapshot.config, publisher.segment)};
        case Reason::may_not_block:
            return {
                Severity::problem, "permission_denied",
                concat(start, ": it is lossless, and may only read segment ", segment, '.'),
                "Subscribe with keep_latest, or have the publisher set allow_lossless_readers."};
        case Reason::never_blocks: break;
    }
    return {Severity::problem, "delivery_mismatch",
            start + ": it is lossless, and the publisher has never_block set.",
            "Subscribe with keep_latest, or clear never_block."};
}

}  // namespace

void check_names(const floe::Snapshot& snapshot, Findings& findings) {
    check_spellings("topics", snapshot.topics, findings);
    check_spellings("services", snapshot.services, findings);
    check_spellings("events", snapshot.events, findings);
}

void check_missing_peers(const floe::Snapshot& snapshot, Findings& findings) {
    const std::string advice =
        concat(", and check that it uses this very name and the domain ", snapshot.domain, '.');
    const auto published = providers_among(snapshot, snapshot.topics);
    const auto notified = providers_among(snapshot, snapshot.events);
    std::map<std::string, std::string> served;
    for (const auto& service : snapshot.services) {
        if (service.server)
            served[service.name] = describe_participant(snapshot, service.server->participant);
    }
    for (const auto& topic : snapshot.topics) {
        const bool offered = std::any_of(topic.publishers.begin(), topic.publishers.end(),
                                         [](const auto& one) { return one.offered; });
        if (offered || !is_awaited(topic) || is_ros_internal(topic)) continue;
        const std::string start =
            concat(quote(topic.name), " is awaited by ", owners_of(snapshot, topic.subscribers));
        if (topic.publishers.empty()) {
            findings.push_back(find_slip(start, topic.name, "publisher", published)
                                   .value_or(Finding{Severity::problem, "no_publisher",
                                                     start + ", and has no publisher.",
                                                     "Start the publisher" + advice}));
        } else {
            findings.push_back(
                {Severity::problem, "not_offered",
                 concat(start, ", and withdrawn by ", owners_of(snapshot, topic.publishers), '.'),
                 "Have the publisher call offer()."});
        }
    }
    for (const auto& service : snapshot.services) {
        if (service.server) continue;
        const std::string start = concat("Service ", quote(service.name), " is wanted by ",
                                         owners_of(snapshot, service.clients));
        findings.push_back(
            find_slip(start, service.name, "server", served)
                .value_or(Finding{Severity::problem, "no_server", start + ", and has no server.",
                                  "Start the server" + advice}));
    }
    for (const auto& event : snapshot.events) {
        if (!event.publishers.empty() || !is_awaited(event) || is_ros_internal(event)) continue;
        const std::string start = concat("Event ", quote(event.name), " is awaited by ",
                                         owners_of(snapshot, event.subscribers));
        findings.push_back(
            find_slip(start, event.name, "notifier", notified)
                .value_or(Finding{Severity::note, "no_notifier", start + ", and has no notifier.",
                                  "If one should be running, start it" + advice}));
    }
}

void check_refusals(const floe::Snapshot& snapshot, Findings& findings) {
    for (const auto& topic : snapshot.topics) {
        for (const auto& subscriber : topic.subscribers) {
            for (const auto& refusal : subscriber.refusals) {
                for (const auto& publisher : topic.publishers) {
                    if (publisher.id != refusal.publisher) continue;
                    findings.push_back(
                        explain_refusal(snapshot, topic, subscriber, publisher, refusal.reason));
                }
            }
        }
    }
}

}  // namespace tools::shm_inspect
