#pragma once

#include "core/participant/participant_core.hpp"
#include "core/service/call_types.hpp"
#include "floe/client.hpp"

namespace floe::detail {

Result<Endpoint<ClientCore>> make_client(const std::shared_ptr<ParticipantCore>& participant,
                                         const std::string& service, const CallTypes& types,
                                         const ClientOptions& options);

}  // namespace floe::detail
