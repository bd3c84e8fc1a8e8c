#pragma once

#include "core/participant/participant_core.hpp"
#include "core/service/call_types.hpp"
#include "floe/server.hpp"

namespace floe::detail {

Result<Endpoint<ServerCore>> make_server(const std::shared_ptr<ParticipantCore>& participant,
                                         const std::string& service, const CallTypes& types,
                                         const ServerOptions& options);

}  // namespace floe::detail
