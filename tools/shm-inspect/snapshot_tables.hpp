#pragma once

#include <floe/snapshot.hpp>

#include "table.hpp"

namespace tools::shm_inspect {

Table participant_table(const floe::Snapshot& snapshot);

/// Each name with its type, and its endpoints below it.
Table topic_table(const floe::Snapshot& snapshot);
Table event_table(const floe::Snapshot& snapshot);
Table service_table(const floe::Snapshot& snapshot);

/// Each pool, with its holders below it. Those without memory are only counted, unless asked for.
Table pool_table(const floe::Snapshot& snapshot, bool untouched_too);

/// A count of mishaps, which stands out unless it is 0.
Cell mishap_cell(std::uint64_t count);

}  // namespace tools::shm_inspect
