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
    orphans,   ///< Free chunks and those of closed channels, in a bounded part of the pool.
    anything,  ///< Also those that open channels have finished with, in all of it.
};

/// Looks for up to `wanted` chunks, from where the last sweep of the pool stopped.
FreeChunks sweep(const Tables& tables, const Pool& pool, Reach reach, u32 wanted) noexcept;

/// Looks for the same in the rings of a few open channels, behind their subscribers. In a large
/// pool that is nearly full, that is far quicker than reading the headers.
FreeChunks scan_rings(const Tables& tables, u32 segment, const Pool& pool, u32 wanted) noexcept;

/// Takes the oldest unread `keep_latest` sample of this pool from the channel with the longest
/// backlog. It spares history, what a lossless subscriber needs and each channel's newest sample,
/// except that of a closed channel when nothing else is left. Of those, a topic's newest goes last.
/// False if there was nothing to take.
bool evict(const Tables& tables, u32 segment, const Pool& pool, FreeChunks& freed) noexcept;

}  // namespace floe::detail
