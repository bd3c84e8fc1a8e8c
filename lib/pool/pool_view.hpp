#pragma once

#include "pool/pool.hpp"

namespace floe::detail {

/// Where the samples of one type lie in one pool, worked out once for the data path.
class PoolView {
public:
    PoolView() noexcept = default;
    PoolView(const Pool& pool, const Placement& placement) noexcept
        : bodies_(pool.body(0)),
          stride_(pool.geometry().stride()),
          misalignment_(placement.alignment() - 1),
          payload_offset_(placement.payload_offset()),
          most_bytes_(excess(pool.geometry().size(), placement.overhead(pool.geometry()))),
          first_(ChunkRef(pool.number(), 0).bits()),
          is_header_in_body_(placement.is_header_in_body()),
          pool_(&pool) {}

    /// Null for a view of no pool.
    const Pool* pool() const noexcept { return pool_; }
    /// The largest payload that fits.
    u64 most_bytes() const noexcept { return most_bytes_; }

    /// Whether the chunk is in this pool and has been seen to exist.
    bool knows(ChunkRef chunk) const noexcept { return chunk.bits() - first_ < known_; }
    /// The same, after a new look at the pool.
    bool learn(ChunkRef chunk) noexcept {
        if (!pool_->has(chunk.index())) return false;
        known_ = std::max({known_, chunk.index() + 1, pool_->issued()});
        return knows(chunk);
    }

    ChunkRef chunk(u32 index) const noexcept { return ChunkRef(first_ | index); }
    std::byte* payload(u32 index) const noexcept {
        std::byte* body = bodies_ + Geometry::body_distance(index, stride_);
        return body + (-reinterpret_cast<std::uintptr_t>(body) & misalignment_) + payload_offset_;
    }
    std::byte* user_header(u32 index) const noexcept {
        return is_header_in_body_ ? payload(index) - payload_offset_
                                  : pool_->header(index).user_header;
    }

private:
    std::byte* bodies_ = nullptr;
    u64 stride_ = 0;
    u64 misalignment_ = 0;
    u64 payload_offset_ = 0;
    u64 most_bytes_ = 0;
    u32 first_ = 0;
    u32 known_ = 0;
    bool is_header_in_body_ = true;
    const Pool* pool_ = nullptr;
};

}  // namespace floe::detail
