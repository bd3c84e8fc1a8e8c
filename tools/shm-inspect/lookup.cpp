#include "lookup.hpp"

#include <algorithm>

#include <floe/discovery.hpp>

#include "contract/announcement.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

std::uint64_t chunks_of(const floe::HolderInfo& holder) {
    return holder.loaned + holder.history + holder.unread + holder.held;
}

template <class Info>
void drop_others(std::vector<Info>& named, const floe::Topic& pattern) {
    const auto other = [&](const Info& one) { return !floe::matches(pattern, one.name); };
    named.erase(std::remove_if(named.begin(), named.end(), other), named.end());
}

/// Takes `other` if it matches and says more.
void prefer(floe::SampleType& best, const floe::SampleType& other) {
    const auto detail = [](const floe::SampleType& type) {
        return type.payload.description.size() + type.header.description.size() +
               type.encoding.name.size() + type.encoding.schema_name.size() +
               type.encoding.schema.size();
    };
    if (detail(other) > detail(best) && other == best) best = other;
}

}  // namespace

const floe::ParticipantInfo* find_participant(const floe::Snapshot& snapshot, floe::Id id) {
    for (const auto& participant : snapshot.participants) {
        if (participant.id == id) return &participant;
    }
    return nullptr;
}

const floe::TopicInfo* find_topic(const floe::Snapshot& snapshot, const std::string& name) {
    for (const auto& topic : snapshot.topics) {
        if (topic.name == name) return &topic;
    }
    return nullptr;
}

bool is_ros_internal(const floe::TopicInfo& topic) {
    return topic.name.rfind(floe::ros::marker_prefix, 0) == 0;
}

std::optional<floe::SampleType> best_type(const floe::TopicInfo& topic) {
    std::optional<floe::SampleType> best = topic.type;
    if (!best) return best;
    for (const auto& one : topic.publishers) prefer(*best, one.type);
    for (const auto& one : topic.subscribers) {
        if (one.type && one.refusals.empty()) prefer(*best, *one.type);
    }
    return best;
}

std::optional<ServiceTypes> best_types(const floe::Snapshot& snapshot, const std::string& service) {
    std::optional<ServiceTypes> best;
    const auto consider = [&](const auto& request, const auto& response) {
        if (!request || !response) return;
        if (!best) best = {*request, *response};
        prefer(best->request, *request);
        prefer(best->response, *response);
    };
    for (const auto& one : snapshot.services) {
        if (one.name != service) continue;
        if (one.server) consider(one.server->type, one.server->sent_type);
        for (const auto& client : one.clients) consider(client.sent_type, client.type);
    }
    return best;
}

std::string describe_participant(const floe::Snapshot& snapshot, floe::Id id) {
    const auto* participant = find_participant(snapshot, id);
    if (participant == nullptr) return "a participant that has just come or gone";
    return concat(participant->name, " (pid ", participant->pid, ')');
}

std::string describe_holder(const floe::Snapshot& snapshot, const floe::HolderInfo& holder) {
    std::vector<std::string> parts;
    const auto add = [&](std::uint64_t count, const char* how) {
        if (count != 0) parts.push_back(concat(count, ' ', how));
    };
    add(holder.loaned, "loaned");
    add(holder.history, "in history");
    add(holder.unread, "unread");
    add(holder.held, "held");
    return describe_participant(snapshot, holder.participant) + ": " + listed(parts);
}

std::vector<floe::HolderInfo> ranked_holders(const floe::PoolInfo& pool) {
    std::vector<floe::HolderInfo> holders = pool.holders;
    std::stable_sort(holders.begin(), holders.end(),
                     [](const auto& a, const auto& b) { return chunks_of(a) > chunks_of(b); });
    return holders;
}

Belongings belongings_of(const floe::Snapshot& snapshot, floe::Id participant) {
    Belongings found;
    for (const auto& topic : snapshot.topics) {
        for (const auto& publisher : topic.publishers) {
            if (publisher.participant == participant) ++found.publishers;
        }
        for (const auto& subscriber : topic.subscribers) {
            if (subscriber.participant == participant) ++found.subscribers;
        }
    }
    for (const auto& segment : snapshot.segments) {
        for (const auto& pool : segment.pools) {
            for (const auto& holder : pool.holders) {
                if (holder.participant == participant) found.chunks += chunks_of(holder);
            }
        }
    }
    return found;
}

bool has_live_member(const floe::Snapshot& snapshot) {
    return std::any_of(snapshot.participants.begin(), snapshot.participants.end(),
                       [](const auto& one) { return one.state != floe::Liveness::dead; });
}

void keep_matching(floe::Snapshot& snapshot, const std::string& pattern) {
    drop_others(snapshot.topics, pattern);
    drop_others(snapshot.events, pattern);
    drop_others(snapshot.services, pattern);
}

}  // namespace tools::shm_inspect
