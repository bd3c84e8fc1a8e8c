#pragma once

#include <floe/participant.hpp>

#include "commands.hpp"

namespace tools::shm_inspect {

/// Fails with `no_such_domain` unless it has a live participant.
floe::Result<floe::Snapshot> running_domain(const std::string& domain);

/// Joins a running domain as "shm-inspect COMMAND", with whatever configuration that has. It never
/// creates one.
floe::Result<floe::Participant> join_as_guest(const char* command, const Options& options,
                                              const Visit& visit);

/// The exit status for a failed join. Being stopped while waiting is no failure.
Status fail_unless_stopped(const floe::Error& error);

/// Says on stderr why nothing may come.
void mention_silence(const floe::UntypedSubscriber& subscriber, const std::string& topic);

}  // namespace tools::shm_inspect
