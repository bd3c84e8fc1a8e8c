#pragma once

#include <optional>
#include <string>
#include <vector>

#include <floe/snapshot.hpp>

#include "reports.hpp"
#include "screen.hpp"

namespace tools::shm_inspect {

/// One frame of `top`. Within a `limit` it keeps the busiest topics and the fullest pools.
std::string render_top(const floe::Snapshot& snapshot, std::vector<Traffic> traffic,
                       const std::optional<ScreenSize>& limit);

}  // namespace tools::shm_inspect
