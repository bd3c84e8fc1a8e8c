#pragma once

#include <string>

#include "floe/config.hpp"

namespace floe::detail {

/// Checks `config` against every stated limit, and brings it into the one form that the registry
/// stores: at least one segment, each with a name of its own and its pools in rising size, equal
/// sizes merged. Doing it twice changes nothing. Fails with `bad_config`. It looks up no group.
Result<Config> normalise(Config config);

/// The index of the segment with that name, else the number of segments.
std::size_t find_segment(const Config& config, const std::string& name) noexcept;

}  // namespace floe::detail
