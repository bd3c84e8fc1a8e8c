#pragma once

#include "core/participant/participant_core.hpp"
#include "floe/tracer.hpp"

namespace floe::detail {

Result<Endpoint<TracerCore>> make_tracer(const std::shared_ptr<ParticipantCore>& participant,
                                         const Topic& pattern);

}  // namespace floe::detail
