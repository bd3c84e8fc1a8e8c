#pragma once

// The heap is the last part of the registry. It holds all that has no fixed size: names, types,
// rings, links and pins.
//
// Nobody frees a block. It is in use while an entry that is not vacant refers to it, and a
// collection finds the rest. So a process that dies with a block half made leaks nothing. Whoever
// reads a block without the registry mutex checks afterwards that its entry is still the same.

#include <utility>

#include "base/atomic.hpp"
#include "format/dimensions.hpp"

namespace floe::detail {

/// Words that different processes write lie this far apart, since processors fetch cache lines in
/// pairs. Every block starts on such a boundary.
inline constexpr u32 granule = 128;

/// Some bytes of the heap. One of no bytes is no block.
///
///     63            32 31                                      0
///     +---------------+-----------------------------------------+
///     |     bytes     | start, in granules from the heap's start |
///     +---------------+-----------------------------------------+
class Block {
public:
    constexpr Block() noexcept : bits_(0) {}
    constexpr explicit Block(u64 bits) noexcept : bits_(bits) {}
    constexpr Block(u64 offset, u64 bytes) noexcept : bits_(bytes << 32 | offset / granule) {}

    constexpr explicit operator bool() const noexcept { return bytes() != 0; }
    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u64 offset() const noexcept { return u64{static_cast<u32>(bits_)} * granule; }
    constexpr u32 bytes() const noexcept { return static_cast<u32>(bits_ >> 32); }
    /// The offset of the first granule after it.
    constexpr u64 end() const noexcept { return offset() + align_up(bytes(), granule); }

    friend constexpr bool operator==(Block a, Block b) noexcept { return a.bits_ == b.bits_; }

private:
    u64 bits_;
};

/// A `Block` in shared memory. Only the holder of the registry mutex writes one. Its loads pair
/// with its stores, and so show what was put in the block.
class BlockCell {
public:
    Block load() const noexcept { return Block(bits_.load(acquire)); }
    void store(Block block) noexcept { bits_.store(block.bits(), release); }

private:
    Atomic<u64> bits_;
};

/// The start of a stretch of the heap that nothing uses.
struct FreeRun {
    /// They are listed by length, so that a search for a ring does not pass every small gap: list
    /// `n` has those of 2^n granules or more that are too short for the next list.
    static constexpr u32 lists = 16;

    BlockCell next;  ///< The next in its list.
};
FLOE_OFFSET(FreeRun, next, 0);
FLOE_SIZE(FreeRun, 8);

/// A list that grows without moving an element, so that others may go on using those. Each page has
/// four times the elements of the one before.
///
///     0       4   8          16         24
///     +-------+---+----------+----------+-- ...
///     | count |   | pages[0] | pages[1] |
///     +-------+---+----|-----+----|-----+-- ...
///                      v          v
///               First elements   4 * First elements
template <class T, u32 First, u32 Pages>
struct PagedList {
    using Element = T;

    /// The elements below this are in use. By the holder of the registry mutex, once they are made.
    Atomic<u32> count;
    BlockCell pages[Pages];  ///< Those that it has needed so far.

    static constexpr u32 page_length(u32 page) noexcept { return First << 2 * page; }
    static constexpr u32 capacity = (page_length(Pages) - First) / 3;

    /// The page of an element below `capacity`, and its index there.
    static constexpr std::pair<u32, u32> locate(u32 index) noexcept {
        u32 page = 0;
        for (; index >= page_length(page); ++page) index -= page_length(page);
        return {page, index};
    }
};

}  // namespace floe::detail
