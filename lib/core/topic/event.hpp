#pragma once

// An event is a small sample of one number, on a topic of its own kind.

#include "core/participant/participant_core.hpp"
#include "floe/event.hpp"

namespace floe::detail {

Result<Endpoint<NotifierCore>> make_notifier(const std::shared_ptr<ParticipantCore>& participant,
                                             const std::string& name);

}  // namespace floe::detail
