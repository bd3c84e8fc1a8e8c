#include "core/discovery/listing.hpp"

#include <fnmatch.h>

#include "api/arguments.hpp"
#include "base/guarded.hpp"

namespace floe {
namespace detail {
namespace {

std::optional<Role> role_of(const Channel& channel) noexcept {
    switch (channel->description.pattern()) {
        case TopicKind::topic: return Role::publisher;
        case TopicKind::event: return Role::notifier;
        default: return std::nullopt;
    }
}

std::optional<Role> role_of(const Subscription& subscription) noexcept {
    switch (subscription->description.pattern()) {
        case TopicKind::topic: return Role::subscriber;
        case TopicKind::event: return Role::event_subscriber;
        case TopicKind::request: return Role::server;
        case TopicKind::response: return Role::client;
        default: return std::nullopt;
    }
}

}  // namespace

bool is_listed(const Channel& channel) noexcept {
    return channel.tenancy.is_open() && channel->withdrawn.load(acquire) == 0;
}

bool is_listed(const Subscription& subscription) noexcept {
    return subscription.tenancy.is_open();
}

template <class Entry>
std::optional<EndpointInfo> describe_endpoint(ParticipantCore& participant,
                                              const Occupant<Entry>& entry, const Topic& pattern) {
    const Description& description = entry->description;
    const std::optional<Role> role = role_of(entry);
    const u32 owner = entry.tenancy.owner();
    if (!role || owner >= participant.registry().limits().participants) return std::nullopt;
    EndpointInfo info{*role, description.id.load(acquire), description.topic.load(), {}, {}};
    if (!matches(pattern, info.topic)) return std::nullopt;
    if (*role != Role::notifier) info.type = description.load_type();
    if (info.type && (*role == Role::server || *role == Role::client)) info.type->header = {};
    const ParticipantEntry& record = participant.registry().participant(owner);
    info.participant = {description.participant.load(acquire), record.name.load(),
                        record.pid.load(acquire),
                        participant.is_silent(owner) ? Liveness::unresponsive : Liveness::alive};
    if (!entry.same_tenant()) return std::nullopt;
    return info;
}

template std::optional<EndpointInfo> describe_endpoint(ParticipantCore&, const Channel&,
                                                       const Topic&);
template std::optional<EndpointInfo> describe_endpoint(ParticipantCore&, const Subscription&,
                                                       const Topic&);

}  // namespace detail

Result<std::vector<EndpointInfo>> Participant::find(const Topic& pattern) const noexcept {
    using namespace detail;
    return guarded([&]() -> Result<std::vector<EndpointInfo>> {
        ParticipantCore& participant = live(core_);
        if (participant.fork_guard().inherited()) return inherited_handle();
        FLOE_TRY(check_pattern(pattern.name()));
        std::vector<EndpointInfo> found;
        const auto add = [&](const auto& entry) {
            if (!is_listed(entry)) return;
            if (auto info = describe_endpoint(participant, entry, pattern)) {
                found.push_back(std::move(*info));
            }
        };
        participant.tables().channels.for_each(add);
        participant.tables().subscribers.for_each(add);
        std::sort(found.begin(), found.end(),
                  [](const EndpointInfo& a, const EndpointInfo& b) { return a.id < b.id; });
        return found;
    });
}

bool matches(const Topic& pattern, const std::string& topic) noexcept {
    return fnmatch(pattern.name().c_str(), topic.c_str(), 0) == 0;
}

const char* to_string(Role role) noexcept {
    switch (role) {
        case Role::publisher: return "publisher";
        case Role::subscriber: return "subscriber";
        case Role::server: return "server";
        case Role::client: return "client";
        case Role::notifier: return "notifier";
        case Role::event_subscriber: return "event_subscriber";
    }
    return "unknown";
}

const char* to_string(Happening what) noexcept {
    switch (what) {
        case Happening::appeared: return "appeared";
        case Happening::left: return "left";
        case Happening::died: return "died";
        case Happening::unresponsive: return "unresponsive";
        case Happening::recovered: return "recovered";
    }
    return "unknown";
}

}  // namespace floe
