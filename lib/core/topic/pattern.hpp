#pragma once

#include "core/participant/participant_core.hpp"
#include "floe/pattern.hpp"

namespace floe::detail {

Result<Endpoint<PatternCore>> make_pattern(const std::shared_ptr<ParticipantCore>& participant,
                                           Pattern pattern);

}  // namespace floe::detail
