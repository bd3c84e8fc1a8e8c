#pragma once

// The subscribers that a replay is for.

#include <set>

#include <floe/participant.hpp>

#include "channels.hpp"

namespace tools::recording {

/// Returns once each name has a subscriber, or some have and no more are coming. False if a stop
/// was requested first.
bool await_subscribers(const floe::Participant& self, const std::set<Name>& names);

/// The type that the topic's subscribers have, if any has one. Throws if they differ.
std::optional<floe::SampleType> wanted_type(const floe::Snapshot& snapshot,
                                            const std::string& topic);

}  // namespace tools::recording
