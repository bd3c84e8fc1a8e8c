#pragma once

#include <string>

#include <floe/config.hpp>
#include <floe/snapshot.hpp>

namespace tools::shm_inspect {

/// `config` as a file, with comments on the peaks that it was sized from. It must have the segments
/// of `snapshot`, and no pool that they lack.
std::string to_toml(const floe::Config& config, const floe::Snapshot& snapshot,
                    unsigned headroom_percent);

}  // namespace tools::shm_inspect
