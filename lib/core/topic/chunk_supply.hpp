#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/participant/participant_core.hpp"
#include "reclaim/chunk_cache.hpp"

namespace floe::detail {

/// Finds one publisher its chunks: which pool, and how far to go for one.
class ChunkSupply {
public:
    ChunkSupply(ParticipantCore& participant, u32 segment, const std::string& topic);

    const Segment& segment() const noexcept { return segment_; }
    u32 segment_index() const noexcept { return segment_index_; }

    /// Whether the domain has grown since the last `choose_pool`.
    bool is_outdated() const noexcept { return version_.load().bits() != version_seen_; }
    /// The first pool that holds the payload, or `Segment::no_pool`.
    u32 choose_pool(const Placement& placement, u64 payload) noexcept {
        if (is_outdated()) catch_up();
        return segment_.choose_pool(placement, payload);
    }
    Error too_large(const Placement& placement, u64 payload) const noexcept;

    /// Null until the pool has been opened.
    ChunkCache* cache(u32 pool) const noexcept { return caches_[pool].get(); }
    /// Opens the pool that was chosen, or else the creator's first that holds the payload.
    Result<u32> open_fitting(u32 pool, const Placement& placement, u64 payload) noexcept;

    /// Claims a chunk of that pool or a later one, by ever dearer means.
    Result<ChunkRef> search(u32 pool, Writer& writer) noexcept;

private:
    class Search;

    [[gnu::cold]] void catch_up() noexcept;
    Result<void> open(u32 pool) noexcept;
    bool is_added(u32 pool) const noexcept;

    ParticipantCore& participant_;
    Segment& segment_;
    const BlockCell& version_;
    u64 version_seen_ = 0;
    u32 segment_index_;
    Error::Subject subject_;
    Deadline next_inquiry_{};
    u32 starved_loans_ = 0;  ///< How many more may take it that memory is still short.
    bool has_several_sizes_ = false;
    std::array<std::unique_ptr<ChunkCache>, ChunkRef::most_pools> caches_;
};

}  // namespace floe::detail
