#pragma once

// Taking chunks from `keep_latest` subscribers that have not read them. History, held samples and
// all that a lossless subscriber needs are never taken.

#include <functional>

#include "reclaim/sweep.hpp"

namespace floe::detail {

/// What is lost with an unread sample, from the least up.
enum class Loss : u8 {
    superseded,      ///< Its topic keeps a newer one.
    last_of_closed,  ///< It is its topic's newest, and its publisher has gone.
    last_of_open,    ///< It is an open publisher's newest.
};

/// Where to evict.
struct PoolSet {
    /// Null for a chunk that is not in the set. Both arguments come from shared memory.
    std::function<const Pool*(u32 segment, ChunkRef chunk)> find;
    u64 longest_stride;
};

/// A channel's oldest unread sample in some pool.
struct Victim {
    const Pool* pool = nullptr;  ///< Null if there is none.
    Channel channel;
    u64 sequence = 0;
    u32 index = 0;
    u64 backlog = 0;    ///< It, and the channel's samples after it.
    u64 evictable = 0;  ///< Those of them that could go with it, at no greater loss.
    Loss loss = Loss::superseded;

    explicit operator bool() const noexcept { return pool != nullptr; }
    /// The backlog in bytes.
    u64 weight() const noexcept {
        return pool != nullptr ? backlog * pool->geometry().stride() : 0;
    }
};

/// That channel's, unless it is a greater loss than `worst`.
Victim victim_in(const Tables& tables, const Channel& channel, const PoolSet& pools,
                 Loss worst) noexcept;

/// Among all channels: the least loss, then the heaviest backlog, then the one silent for longest.
Victim choose_victim(const Tables& tables, const PoolSet& pools, Loss worst) noexcept;

/// Gives its chunk, unless a subscriber has just taken the sample.
FreeChunks evict(const Tables& tables, const Victim& victim) noexcept;

/// Evicts it and the next samples, `count` in all, and leaves their chunks to be found.
void evict_many(const Victim& victim, u64 count) noexcept;

}  // namespace floe::detail
