#pragma once

// A pool is an object of equal chunks, and a record in the registry. Only the writers of its
// segment can write the object. geometry.hpp says where its chunks lie.

#include <cstddef>

#include "base/atomic.hpp"
#include "floe/sample.hpp"
#include "format/dimensions.hpp"
#include "format/stamp.hpp"

namespace floe::detail {

/// All zeros is a free chunk.
///
///     0       8      16      32            64
///     +-------+------+-------+-------------+
///     | stamp | size |       | user_header |
///     +-------+------+-------+-------------+
struct alignas(64) ChunkHeader {
    Atomic<u64> stamp;  ///< A `Stamp`. Whoever claims the chunk swaps it, and then alone writes it.
    Atomic<u64> size;   ///< Payload bytes of its last sample. By that sample's publisher.
    alignas(32) std::byte
        user_header[max_free_header_size];  ///< If it fits. By whoever has the chunk on loan.

    /// Takes the chunk if it still has the stamp with which it was found unreachable.
    bool claim(Stamp seen, Stamp loan) noexcept {
        u64 expected = seen.bits();
        // Pairs with `drop`, and with a sweep that reads the loan.
        return stamp.compare_exchange_strong(expected, loan.bits(), acq_rel);
    }

    /// Ends a loan that was not published.
    void drop() noexcept { stamp.store(Stamp::free().bits(), release); }
};
FLOE_OFFSET(ChunkHeader, stamp, 0);
FLOE_OFFSET(ChunkHeader, size, 8);
FLOE_OFFSET(ChunkHeader, user_header, 32);
FLOE_SIZE(ChunkHeader, 64);

/// Names a chunk within a segment. 0 names none.
///
///     31        26 25                  0
///     +-----------+---------------------+
///     | 1 + pool  |  index in the pool  |
///     +-----------+---------------------+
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

/// A pool's part of the registry. The writers of its segment write all of it.
///
///     0       8        12      16      20          24             32    64
///     +-------+--------+-------+-------+-----------+--------------+-----+
///     | token | issued | whole | rover | next_ring | failed_loans |     |
///     +-------+--------+-------+-------+-----------+--------------+-----+
struct alignas(64) PoolRecord {
    Atomic<u64> token;         ///< Part of its object's name. 0 until a writer has made one.
    Atomic<u32> issued;        ///< How many chunks are in circulation. It only rises, on demand.
    Atomic<u32> whole;         ///< 1 once all chunks have memory. Until then only those issued do.
    Atomic<u32> rover;         ///< The chunk at which the last sweep stopped.
    Atomic<u32> next_ring;     ///< The channel whose ring is the next to be scanned for chunks.
    Atomic<u64> failed_loans;  ///< Loans that found no chunk. For inspectors.
};
FLOE_OFFSET(PoolRecord, token, 0);
FLOE_OFFSET(PoolRecord, issued, 8);
FLOE_OFFSET(PoolRecord, whole, 12);
FLOE_OFFSET(PoolRecord, rover, 16);
FLOE_OFFSET(PoolRecord, next_ring, 20);
FLOE_OFFSET(PoolRecord, failed_loans, 24);
FLOE_SIZE(PoolRecord, 64);

}  // namespace floe::detail
