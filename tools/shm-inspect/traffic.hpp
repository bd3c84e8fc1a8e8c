#pragma once

#include <vector>

#include <floe/snapshot.hpp>

#include "reports.hpp"

namespace tools::shm_inspect {

/// The topics, then the events, of `now`. It comes from counters that the endpoints keep anyway, so
/// it costs them nothing, and misses what a publisher sent before it left.
std::vector<Traffic> traffic_between(const floe::Snapshot& earlier, const floe::Snapshot& now,
                                     double seconds);

}  // namespace tools::shm_inspect
