#pragma once

#include <floe/participant.hpp>

namespace tools::recording {

/// Joins a running domain with whatever configuration that has. Otherwise it creates the domain as
/// any program would, or waits for it. None if a stop was requested meanwhile.
std::optional<floe::Participant> join(const char* name, const std::string& domain, bool waits);

}  // namespace tools::recording
