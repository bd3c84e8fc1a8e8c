#pragma once

#include <optional>
#include <vector>

#include "core/participant/participant_core.hpp"
#include "floe/discovery.hpp"

namespace floe::detail {

/// A slot of the participant table, as it was when it was looked up.
struct ParticipantSlot {
    u32 index;
    Tenancy tenancy;
};

template <class Visit>
void for_each_participant(const Registry& registry, Visit visit) {
    for (u32 slot = 0, count = registry.participant_count(); slot < count; ++slot) {
        visit(ParticipantSlot{slot, registry.heartbeat(slot).tenancy.load()});
    }
}

/// Whether discovery counts the entry now. A dead participant counts until its endpoints are
/// closed.
inline bool is_listed(const ParticipantSlot& slot) noexcept {
    return !slot.tenancy.is_closed();
}
inline bool is_listed(const Channel& channel) noexcept {
    return channel.tenancy.is_open() && channel->endpoint.is_offered();
}
/// A pattern's child counts once it has been handed over.
inline bool is_listed(const Subscription& one) noexcept {
    return one.tenancy.is_open() && one->endpoint.is_offered() &&
           (one->parent.load(acquire) == 0 || one.tenancy.is_adopted());
}

/// A listed entry, if its name matches and it has kept its tenant meanwhile.
std::optional<EndpointInfo> describe_listed(ParticipantCore& observer, const ParticipantSlot& slot,
                                            const Topic& pattern);
template <class Entry>
std::optional<EndpointInfo> describe_listed(ParticipantCore& observer, const Occupant<Entry>& entry,
                                            const Topic& pattern);

/// All those, oldest first.
std::vector<EndpointInfo> list_endpoints(ParticipantCore& observer, const Topic& pattern);
std::vector<ParticipantInfo> list_participants(ParticipantCore& observer, const Topic& pattern);

}  // namespace floe::detail
