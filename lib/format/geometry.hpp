#pragma once

#include <algorithm>
#include <cstddef>

#include "base/numbers.hpp"
#include "floe/config.hpp"
#include "floe/sample.hpp"
#include "floe/type.hpp"
#include "format/chunk.hpp"

namespace floe::detail {

/// Where a pool's chunks lie in its object: all headers, and then the bodies. Apart like this, a
/// header shares no cache line with a payload, and bodies keep their natural alignment.
///
///     +----------------------+--------+--------+--------+--------+-- ...
///     | headers              | slab 0 | slab 1 | slab 2 | slab 3 |
///     +----------------------+--------+--------+--------+--------+-- ...
///                             \___ extent 0 ___/ \___ extent 1 ___/
///
/// In a pool that shrinks, a slab is whole pages, which get and lose their memory together, and
/// each process maps only the extents that it uses. In any other a slab is one body, and there is
/// one extent.
///
/// A header has a cache line to itself, whose second half is for a short user header. But headers
/// never lose their memory, so a pool of small chunks that shrinks packs them, and starts each slab
/// with a line for each user header.
class Geometry {
public:
    static constexpr u64 line = 64;
    static constexpr u32 most_slab_chunks = 256;

    Geometry() noexcept : Geometry({1, 0}, 0) {}
    /// `page` is the system's page size if the pool shrinks, and else 0.
    Geometry(const PoolConfig& pool, u64 page) noexcept
        : size_(pool.size),
          stride_(align_up(pool.size, line)),
          slab_bytes_(stride_),
          count_(static_cast<u32>(pool.count)),
          shrinks_(page != 0),
          is_packed_(shrinks_ && stride_ < 1024) {
        if (shrinks_) divide(page);
        bodies_ = align_up(header(count_), std::max<u64>(page, max_alignment));
    }

    u64 size() const noexcept { return size_; }
    u64 stride() const noexcept { return stride_; }
    u32 count() const noexcept { return count_; }
    bool shrinks() const noexcept { return shrinks_; }
    bool is_packed() const noexcept { return is_packed_; }

    /// What every body is aligned to.
    u64 alignment() const noexcept { return std::min<u64>(stride_ & -stride_, max_alignment); }

    u32 slab_chunks() const noexcept { return 1U << slab_shift_; }
    u64 slab_bytes() const noexcept { return slab_bytes_; }
    /// The first chunk of that chunk's slab, and the one after its last.
    u32 slab_start(u32 index) const noexcept { return index >> slab_shift_ << slab_shift_; }
    u32 slab_end(u32 index) const noexcept {
        return std::min(slab_start(index) + slab_chunks(), count_);
    }

    u32 extent_of(u32 index) const noexcept { return index >> extent_shift_; }
    /// Its first chunk, or the count if it has none.
    u32 extent_start(u32 extent) const noexcept {
        return static_cast<u32>(std::min<u64>(u64{extent} << extent_shift_, count_));
    }

    // Offsets in the object.
    u64 header(u32 index) const noexcept { return u64{index} << (is_packed_ ? 4 : 6); }
    u64 slab(u32 index) const noexcept { return bodies_ + (index >> slab_shift_) * slab_bytes_; }
    u64 body(u32 index) const noexcept { return bodies_ + body_distance(index); }
    /// Where the slabs of the first `chunks` chunks end.
    u64 length(u32 chunks) const noexcept { return slab(chunks + slab_chunks() - 1); }
    /// The reverse: how many chunks lie in an object of that length.
    u32 chunks_within(u64 length) const noexcept {
        const u64 slabs = std::min<u64>(excess(length, bodies_) / slab_bytes_, count_);
        return static_cast<u32>(std::min<u64>(slabs << slab_shift_, count_));
    }

    // Offsets in the chunk's extent. The second is for a packed pool.
    u64 body_in_extent(u32 index) const noexcept { return body_distance(index & extent_mask_); }
    u64 user_header_in_extent(u32 index) const noexcept {
        return slab(index & extent_mask_) - bodies_ + (index - slab_start(index)) * line;
    }

private:
    u64 body_distance(u32 index) const noexcept {
        return lines_ + index * stride_ + (index >> slab_shift_) * between_;
    }

    /// Chooses the shortest slabs that waste little of their last page, and the shortest extents
    /// that are worth a mapping and leave a process enough of those.
    void divide(u64 page) noexcept {
        constexpr u64 least_extent_bytes = 256 << 10;
        constexpr u32 most_extents = 2048;
        for (slab_shift_ = is_packed_ ? 6 : 0;; ++slab_shift_) {
            lines_ = is_packed_ ? line << slab_shift_ : 0;
            const u64 filled = lines_ + (stride_ << slab_shift_);
            slab_bytes_ = align_up(filled, page);
            if (slab_bytes_ - filled <= filled / 16 || slab_chunks() == most_slab_chunks) break;
        }
        between_ = slab_bytes_ - (stride_ << slab_shift_);
        extent_shift_ = slab_shift_;
        while (slab_bytes_ << (extent_shift_ - slab_shift_) < least_extent_bytes ||
               count_ >> extent_shift_ > most_extents) {
            ++extent_shift_;
        }
        extent_mask_ = (1U << extent_shift_) - 1;
    }

    u64 size_;
    u64 stride_;
    u64 slab_bytes_;
    u64 lines_ = 0;    ///< The bytes before a slab's first body.
    u64 between_ = 0;  ///< From a slab's last body to the next slab's first.
    u64 bodies_ = 0;   ///< Where the first slab starts.
    u32 count_;
    u32 extent_mask_ = ChunkRef::most_chunks - 1;
    u8 slab_shift_ = 0;
    u8 extent_shift_ = ChunkRef::index_bits;
    bool shrinks_;
    bool is_packed_;
};

/// Where the user header and the payload of one type lie in a chunk. A short user header has a
/// place of its own, so that the payload has the whole body. Any other starts the body.
class Placement {
public:
    Placement() noexcept = default;
    explicit Placement(const SampleType& type) noexcept
        : is_header_in_body_(type.header.size == 0 ||
                             std::max<u64>(type.header.size, type.header.alignment) >
                                 max_free_header_size),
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
