#pragma once

#include "pool/mapped_pool.hpp"

namespace floe::detail {

/// Where the samples of one type lie in one pool, worked out once for the data path.
class PoolView {
public:
    PoolView() noexcept = default;
    PoolView(const MappedPool& pool, const Placement& placement) noexcept
        : extents_(pool.extents()),
          geometry_(pool.geometry()),
          misalignment_(placement.alignment() - 1),
          payload_offset_(placement.payload_offset()),
          most_bytes_(excess(pool.geometry().size(), placement.overhead(pool.geometry()))),
          first_(ChunkRef(pool.number(), 0).bits()),
          is_header_in_body_(placement.is_header_in_body()),
          pool_(&pool) {}

    /// Null for a view of no pool.
    const MappedPool* pool() const noexcept { return pool_; }
    /// The largest payload that fits.
    u64 most_bytes() const noexcept { return most_bytes_; }

    /// Where that chunk's extent is mapped, or null. See `MappedPool::extents` for when to ask.
    std::byte* extent_of(u32 index) const noexcept {
        return extents_[geometry_.extent_of(index)].load(std::memory_order_seq_cst);
    }
    /// The same for a chunk from shared memory. Null too unless it is in this pool, and has been
    /// seen to exist.
    std::byte* find(ChunkRef chunk) const noexcept {
        return chunk.bits() - first_ < known_ ? extent_of(chunk.index()) : nullptr;
    }
    /// Takes a new look at the pool, which must have that chunk.
    void learn(u32 index) noexcept { known_ = std::max({known_, index + 1, pool_->issued()}); }

    ChunkRef chunk(u32 index) const noexcept { return ChunkRef(first_ | index); }
    std::byte* payload(std::byte* extent, u32 index) const noexcept {
        std::byte* body = extent + geometry_.body_in_extent(index);
        return body + (-reinterpret_cast<std::uintptr_t>(body) & misalignment_) + payload_offset_;
    }
    std::byte* user_header(std::byte* extent, u32 index) const noexcept {
        if (is_header_in_body_) return payload(extent, index) - payload_offset_;
        if (geometry_.is_packed()) return extent + geometry_.user_header_in_extent(index);
        return reinterpret_cast<std::byte*>(&pool_->header(index)) + Geometry::line -
               max_free_header_size;
    }

private:
    const MappedPool::Extent* extents_ = nullptr;
    Geometry geometry_;
    u64 misalignment_ = 0;
    u64 payload_offset_ = 0;
    u64 most_bytes_ = 0;
    u32 first_ = 0;
    u32 known_ = 0;
    bool is_header_in_body_ = true;
    const MappedPool* pool_ = nullptr;
};

}  // namespace floe::detail
