#pragma once

#include "core/participant/participant_core.hpp"
#include "floe/discovery.hpp"

namespace floe::detail {

/// What a discovery tells of.
enum class Watched { endpoints, participants };

Result<Endpoint<DiscoveryCore>> make_discovery(const std::shared_ptr<ParticipantCore>& participant,
                                               const Topic& pattern, Watched watched);

}  // namespace floe::detail
