#pragma once

#include "base/atomic.hpp"
#include "base/numbers.hpp"
#include "format/stamp.hpp"

namespace floe::detail {

/// All zeros is a free chunk.
struct alignas(64) ChunkHeader {
    Atomic<u64> stamp;
    Atomic<u64> size;  ///< Payload bytes of the sample.
    Atomic<u64> time;  ///< When it was published, if its channel has timestamps.

    /// Takes the chunk if it still has the stamp with which it was found unreachable.
    bool claim(Stamp seen, Stamp loan) noexcept {
        u64 expected = seen.bits();
        // Pairs with `drop`, and with a sweep that reads the loan.
        return stamp.compare_exchange_strong(expected, loan.bits(), acq_rel);
    }

    /// Ends a loan that was not published.
    void drop() noexcept { stamp.store(Stamp::free().bits(), release); }
};

/// Names a chunk within a segment. 0 names none.
class ChunkRef {
public:
    static constexpr int index_bits = 26;

    constexpr ChunkRef() noexcept : bits_(0) {}
    constexpr explicit ChunkRef(u32 bits) noexcept : bits_(bits) {}
    constexpr ChunkRef(u32 pool, u32 index) noexcept : bits_((pool + 1) << index_bits | index) {}

    constexpr u32 bits() const noexcept { return bits_; }
    /// Huge if there is none.
    constexpr u32 pool() const noexcept { return (bits_ >> index_bits) - 1; }
    constexpr u32 index() const noexcept { return bits_ & ((1U << index_bits) - 1); }

private:
    u32 bits_;
};

}  // namespace floe::detail
