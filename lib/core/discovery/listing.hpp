#pragma once

#include <optional>

#include "core/participant/participant_core.hpp"
#include "floe/discovery.hpp"

namespace floe::detail {

/// Whether discovery counts the entry as an endpoint now.
bool is_listed(const Channel& channel) noexcept;
bool is_listed(const Subscription& subscription) noexcept;

/// A listed entry, if its topic matches and it has kept its tenant meanwhile.
template <class Entry>
std::optional<EndpointInfo> describe_endpoint(ParticipantCore& participant,
                                              const Occupant<Entry>& entry, const Topic& pattern);

}  // namespace floe::detail
