#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/participant/participant_core.hpp"
#include "reclaim/chunk_cache.hpp"

namespace floe::detail {

/// The segment that a publisher's options name, or else the one that it can only mean.
Result<u32> choose_segment(const ParticipantCore& participant, const std::string& topic,
                           const std::string& wanted);

/// Finds one publisher its chunks: which pool, and how far to go for one.
class ChunkSupply {
public:
    ChunkSupply(ParticipantCore& participant, u32 segment, const std::string& topic);

    const Segment& segment() const noexcept { return segment_; }
    u32 segment_index() const noexcept { return segment_index_; }
    Error too_large(const Placement& placement, u64 payload) const noexcept;

    /// Null until the pool has been opened.
    ChunkCache* cache(u32 pool) const noexcept { return caches_[pool].get(); }
    Result<void> open(u32 pool) noexcept;

    /// Claims a chunk when the cache has none ready, by ever dearer means.
    Result<u32> search(ChunkCache& cache, Writer& writer) noexcept;

private:
    bool replenish(ChunkCache& cache, Writer& writer, bool may_grow) noexcept;
    Error shortage(const ChunkCache& cache) const noexcept;

    ParticipantCore& participant_;
    Segment& segment_;
    u32 segment_index_;
    Error::Subject subject_;
    Deadline next_inquiry_{};
    std::array<std::unique_ptr<ChunkCache>, SegmentConfig::max_pools> caches_;
};

}  // namespace floe::detail
