#pragma once

// Finding chunks across the whole domain. A publisher needs this when it starts, when its demand
// grows and under pressure, and never in steady state.

#include <array>

#include "pool/pool.hpp"
#include "reclaim/reach.hpp"

namespace floe::detail {

/// Unreachable chunks of one pool. They are not reserved: each still has to be claimed.
struct FreeChunks {
    static constexpr u32 capacity = 64;

    std::array<Candidate, capacity> chunks;
    u32 count = 0;
};

enum class Reach {
    orphans,   ///< Free chunks and those of closed channels.
    uncycled,  ///< Also those that open channels have finished with, and do not cycle through.
    anything,  ///< Also those that they do.
    unread,    ///< Also those that only `keep_latest` subscribers wait for. Not to be claimed.
};

struct Scope {
    Scope(Reach how_far, u32 channel = ~0U) noexcept : reach(how_far), own(channel) {}

    Reach reach;
    u32 own;  ///< A channel whose cycle is not spared.
};

/// How many chunks a sweep can look at without being noticed.
inline constexpr u32 short_sweep = 256;

/// Looks for up to `wanted` chunks among `most`, from where the last sweep of the pool stopped.
FreeChunks sweep(const Tables& tables, const Pool& pool, Reach reach, u32 wanted,
                 u32 most = ~0U) noexcept;

/// Moves those of the chunks that are within `scope` to the front, and returns how many they are.
u32 select(const Tables& tables, const Pool& pool, Scope scope, Candidate* chunks,
           u32 count) noexcept;

/// Looks for the same in the rings of a few open channels, behind their subscribers. In a large
/// pool that is nearly full, that is far quicker than reading the headers.
FreeChunks scan_rings(const Tables& tables, u32 segment, const Pool& pool, u32 wanted,
                      u32 most_visits) noexcept;

}  // namespace floe::detail
