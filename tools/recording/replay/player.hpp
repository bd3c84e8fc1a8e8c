#pragma once

#include "recording.hpp"
#include "replay/options.hpp"
#include "status_line.hpp"

namespace tools::recording {

/// What a replay has done with one recorded topic.
struct Played {
    std::uint64_t sent = 0;
    std::uint64_t malformed = 0;      ///< Messages that were not of their type, and were left out.
    std::uint64_t unconvertible = 0;  ///< Those of a type that could not be converted.
};

/// Publishes until the end, or until a stop is requested.
std::map<Name, Played> play(Recording& recording, const ReplayOptions& options, StatusLine& line);

}  // namespace tools::recording
