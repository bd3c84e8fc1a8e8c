#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "floe/snapshot.hpp"
#include "registry/registry.hpp"

namespace floe::detail {

/// Counts the chunks that the registry's roots reach, and whose roots they are.
class PoolCensus {
public:
    struct Holder {
        u32 slot = 0;  ///< Of its participant.
        HolderInfo chunks;
    };
    struct Tally {
        u64 committed = 0;
        u64 used = 0;
        u64 samples = 0;            ///< Chunks that have carried one.
        u64 payload_bytes = 0;      ///< Of the last sample of each.
        std::optional<u32> tender;  ///< The slot of a participant that is tending a slab.
        std::map<const EndpointRecord*, Holder> holders;
    };

    explicit PoolCensus(const Tables& tables);

    Tally tally(const Pool& pool) const;
    /// That pool and the later ones of its size, as one.
    PoolInfo count(const Segment& segment, u32 first) const;

private:
    struct Who {
        const EndpointRecord* endpoint = nullptr;
        u32 slot = 0;
    };
    /// Who needs a channel's samples, each from which sequence number on.
    struct Claims {
        Who publisher;
        u64 needed = 0;
        u64 head = 0;
        u64 history = 0;
        std::vector<std::pair<Who, u64>> readers;
    };

    /// Adds the chunk to its holders. False if it has none.
    bool attribute(Stamp stamp, Tally& tally) const;

    const Tables& tables_;
    std::vector<Claims> claims_;  ///< By channel.
    std::unordered_multimap<u64, Who> pins_;
};

}  // namespace floe::detail
