#include "core/discovery/listing.hpp"

namespace floe {
namespace detail {
namespace {

std::optional<Role> role_of(const Channel& channel) noexcept {
    switch (channel->endpoint.topic_kind()) {
        case TopicKind::samples: return Role::publisher;
        case TopicKind::events: return Role::notifier;
        default: return std::nullopt;
    }
}

std::optional<Role> role_of(const Subscription& subscription) noexcept {
    switch (subscription->endpoint.topic_kind()) {
        case TopicKind::samples: return Role::subscriber;
        case TopicKind::events: return Role::event_subscriber;
        case TopicKind::requests: return Role::server;
        case TopicKind::responses: return Role::client;
        default: return std::nullopt;
    }
}

ParticipantInfo describe_participant(ParticipantCore& observer, u32 slot) {
    const ParticipantEntry& entry = observer.registry().participant(slot);
    return {entry.id.load(acquire), entry.name.load(), entry.pid.load(acquire),
            observer.is_silent(slot) ? Liveness::unresponsive : Liveness::alive};
}

template <class Info>
std::vector<Info> oldest_first(std::vector<Info> all) {
    std::sort(all.begin(), all.end(), [](const Info& a, const Info& b) { return a.id < b.id; });
    return all;
}

}  // namespace

std::optional<EndpointInfo> describe_listed(ParticipantCore& observer, const ParticipantSlot& slot,
                                            const Topic& pattern) {
    const ParticipantInfo info = describe_participant(observer, slot.index);
    // Its successor writes the entry only once this one has closed.
    const Tenancy now = observer.registry().heartbeat(slot.index).tenancy.load();
    if (now.is_closed() || now.generation() != slot.tenancy.generation() ||
        !matches(pattern, info.name)) {
        return std::nullopt;
    }
    return EndpointInfo{Role::participant, info.id, info.name, {}, info};
}

template <class Entry>
std::optional<EndpointInfo> describe_listed(ParticipantCore& observer, const Occupant<Entry>& entry,
                                            const Topic& pattern) {
    const Heap& heap = observer.tables().heap;
    const EndpointRecord& endpoint = entry->endpoint;
    const std::optional<Role> role = role_of(entry);
    const u32 owner = entry.tenancy.owner();
    if (!role || owner >= observer.registry().limits().participants) return std::nullopt;
    EndpointInfo info{*role, endpoint.id.load(acquire), name_of(heap, endpoint), {}, {}};
    if (!matches(pattern, info.topic)) return std::nullopt;
    if (*role != Role::notifier) info.type = carried_type(heap, endpoint);
    if (info.type && (info.sent_type = sent_type(heap, endpoint))) {
        info.type->header = info.sent_type->header = {};  // A `Call` is not the user's.
    }
    info.attributes = load_bytes(heap, endpoint.attributes.load());
    info.participant = describe_participant(observer, owner);
    info.participant.id = endpoint.participant.load(acquire);
    if (!entry.same_tenant()) return std::nullopt;
    return info;
}

template std::optional<EndpointInfo> describe_listed(ParticipantCore&, const Channel&,
                                                     const Topic&);
template std::optional<EndpointInfo> describe_listed(ParticipantCore&, const Subscription&,
                                                     const Topic&);

std::vector<EndpointInfo> list_endpoints(ParticipantCore& observer, const Topic& pattern) {
    std::vector<EndpointInfo> found;
    const auto add = [&](const auto& entry) {
        if (!is_listed(entry)) return;
        if (auto info = describe_listed(observer, entry, pattern))
            found.push_back(std::move(*info));
    };
    observer.tables().channels.for_each(add);
    observer.tables().subscriptions.for_each(add);
    return oldest_first(std::move(found));
}

std::vector<ParticipantInfo> list_participants(ParticipantCore& observer, const Topic& pattern) {
    std::vector<ParticipantInfo> found;
    for_each_participant(observer.registry(), [&](const ParticipantSlot& slot) {
        if (!is_listed(slot)) return;
        if (auto info = describe_listed(observer, slot, pattern)) {
            found.push_back(std::move(info->participant));
        }
    });
    return oldest_first(std::move(found));
}

}  // namespace detail

const char* to_string(Role role) noexcept {
    switch (role) {
        case Role::publisher: return "publisher";
        case Role::subscriber: return "subscriber";
        case Role::server: return "server";
        case Role::client: return "client";
        case Role::notifier: return "notifier";
        case Role::event_subscriber: return "event_subscriber";
        case Role::participant: return "participant";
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
