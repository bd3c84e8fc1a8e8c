#pragma once

#include <algorithm>
#include <cstddef>

#include "base/numbers.hpp"
#include "floe/config.hpp"
#include "floe/type.hpp"
#include "format/chunk.hpp"

namespace floe::detail {

/// Where a pool's chunks lie in its object: in groups of one page of 64 headers, then their 64
/// bodies. Apart like this, a header shares no cache line or prefetch pair with a payload, bodies
/// keep their natural alignment, and the object can still grow one chunk at a time.
///
///     0                    4096                                    4096 + 64 * stride
///     +--------------------+--------+--------+-- ... --+---------+--------------------+-- ...
///     | headers of 0 to 63 | body 0 | body 1 |         | body 63 | headers of 64 to 127
///     +--------------------+--------+--------+-- ... --+---------+--------------------+-- ...
class Geometry {
public:
    static constexpr u64 header_bytes = 64;
    static constexpr u32 per_group = 64;

    explicit Geometry(const PoolConfig& pool) noexcept
        : size_(pool.size),
          stride_(align_up(pool.size, header_bytes)),
          group_(per_group * (header_bytes + stride_)),
          count_(static_cast<u32>(pool.count)) {}

    u64 size() const noexcept { return size_; }
    u64 stride() const noexcept { return stride_; }
    u32 count() const noexcept { return count_; }

    /// What every body is aligned to.
    u64 alignment() const noexcept { return std::min<u64>(stride_ & -stride_, max_alignment); }

    u64 header(u32 index) const noexcept {
        return index / per_group * group_ + index % per_group * header_bytes;
    }
    u64 body(u32 index) const noexcept {
        return per_group * header_bytes + body_distance(index, stride_);
    }
    /// From the first body.
    static u64 body_distance(u32 index, u64 stride) noexcept {
        return index * stride + index / per_group * (per_group * header_bytes);
    }
    /// The bytes that the first `chunks` chunks take.
    u64 extent(u32 chunks) const noexcept { return chunks == 0 ? 0 : body(chunks - 1) + stride_; }

private:
    u64 size_;
    u64 stride_;
    u64 group_;
    u32 count_;
};

/// Where the user header and the payload of one type lie in a chunk. A short user header is in the
/// `ChunkHeader`, so that the payload has the whole body. Any other starts the body.
class Placement {
public:
    Placement() noexcept = default;
    explicit Placement(const SampleType& type) noexcept
        : is_header_in_body_(type.header.size == 0 ||
                             std::max<u64>(type.header.size, type.header.alignment) >
                                 sizeof ChunkHeader::user_header),
          alignment_(std::max(type.payload.alignment, type.header.alignment)),
          payload_offset_(is_header_in_body_ ? align_up(type.header.size, type.payload.alignment)
                                             : 0) {}

    bool is_header_in_body() const noexcept { return is_header_in_body_; }
    u64 alignment() const noexcept { return alignment_; }
    /// The payload's offset, given its body's, from the start of a page.
    u64 payload(u64 body) const noexcept { return align_up(body, alignment_) + payload_offset_; }
    u64 payload_offset() const noexcept { return payload_offset_; }

    /// The bytes of a body that the payload cannot use.
    u64 overhead(const Geometry& pool) const noexcept {
        return excess(alignment_, pool.alignment()) + payload_offset_;
    }
    bool fits(const Geometry& pool, u64 payload) const noexcept {
        return payload <= pool.size() && overhead(pool) <= pool.size() - payload;
    }

private:
    bool is_header_in_body_ = true;
    u64 alignment_ = 1;
    u64 payload_offset_ = 0;
};

}  // namespace floe::detail
