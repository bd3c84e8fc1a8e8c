#pragma once

// A pool is an object of equal chunks, and a record in the registry. Only the writers of its
// segment can write the object. geometry.hpp says where its chunks lie.

#include <algorithm>

#include "base/atomic.hpp"
#include "format/dimensions.hpp"
#include "format/stamp.hpp"

namespace floe::detail {

/// A chunk's last sample, and how long the chunk has been idle. They share a word, so that the
/// store of a new size ends the idleness too.
///
///        63     62                 16 15              0
///     +--------+---------------------+-----------------+
///     | cycled |    payload bytes    |   idle, in ms   |
///     +--------+---------------------+-----------------+
class Usage {
public:
    constexpr explicit Usage(u64 bits) noexcept : bits_(bits) {}
    /// A chunk `is_cycled` if its publisher took it straight from an earlier sample.
    constexpr Usage(u64 size, bool is_cycled) noexcept : bits_(u64{is_cycled} << 63 | size << 16) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u64 size() const noexcept { return bits_ << 1 >> 17; }
    /// 0 if the chunk was used since the pool's keeper last came by.
    constexpr u32 idle_ms() const noexcept { return static_cast<u16>(bits_); }
    constexpr Usage idle_for(u32 ms) const noexcept {
        return Usage(bits_ >> 16 << 16 | std::min<u32>(ms, 0xffff));
    }
    /// Whether its publisher is likely to come back for it soon.
    constexpr bool is_in_cycle() const noexcept { return bits_ >> 63 != 0 && idle_ms() < 3000; }

private:
    u64 bits_;
};

/// All zeros is a free chunk. A header keeps its memory even when its body has none.
///
///     0       8       16
///     +-------+-------+
///     | stamp | usage |
///     +-------+-------+
struct ChunkHeader {
    Atomic<u64> stamp;  ///< A `Stamp`. Whoever claims the chunk swaps it, and then alone writes it.
    Atomic<u64> usage;  ///< A `Usage`. By whoever ends a loan, and the time by the pool's keeper.

    /// Takes the chunk if it still has the stamp with which it was found unreachable.
    bool claim(Stamp seen, Stamp next,
               std::memory_order order = std::memory_order_acq_rel) noexcept {
        u64 expected = seen.bits();
        // Pairs with `drop`, and with a sweep that reads the loan.
        return stamp.compare_exchange_strong(expected, next.bits(), order);
    }

    /// Ends a claim that has not led to a sample.
    void drop() noexcept {
        usage.store(0, relaxed);
        stamp.store(Stamp::free().bits(), release);
    }
};
FLOE_OFFSET(ChunkHeader, stamp, 0);
FLOE_OFFSET(ChunkHeader, usage, 8);
FLOE_SIZE(ChunkHeader, 16);

/// Names a chunk within a segment. 0 names none.
///
///     31        24 23                  0
///     +-----------+---------------------+
///     | 1 + pool  |  index in the pool  |
///     +-----------+---------------------+
class ChunkRef {
public:
    static constexpr int index_bits = 24;
    static constexpr u32 most_chunks = 1U << index_bits;  ///< In one pool.
    static constexpr u32 most_pools = 255;                ///< In one segment.

    constexpr ChunkRef() noexcept : bits_(0) {}
    constexpr explicit ChunkRef(u32 bits) noexcept : bits_(bits) {}
    constexpr ChunkRef(u32 pool, u32 index) noexcept : bits_((pool + 1) << index_bits | index) {}

    constexpr u32 bits() const noexcept { return bits_; }
    /// Huge if there is none.
    constexpr u32 pool() const noexcept { return (bits_ >> index_bits) - 1; }
    constexpr u32 index() const noexcept { return bits_ & (most_chunks - 1); }

private:
    u32 bits_;
};

/// A pool's part of the registry. The writers of its segment write all of it. From `rover` on the
/// fields are hints: a wrong one costs time or an unread `keep_latest` sample, and nothing else.
///
///     0       8        12      16             24
///     +-------+--------+-------+--------------+
///     | token | issued | whole | failed_loans |
///     +-------+--------+-------+--------------+
///     24      28          32       36           40        44       48
///     +-------+-----------+--------+------------+---------+--------+
///     | rover | next_ring | credit | first_cold | returns | rounds |
///     +-------+-----------+--------+------------+---------+--------+
///     48      52       56        60           62        64
///     +-------+--------+---------+------------+---------+
///     | grace | victim | longest | is_starved | pressed |
///     +-------+--------+---------+------------+---------+
struct alignas(64) PoolRecord {
    static constexpr u32 most = 2048;  ///< In one domain.

    Atomic<u64> token;         ///< Part of its object's name. 0 until a writer has made one.
    Atomic<u32> issued;        ///< How many chunks were ever in circulation. It only rises.
    Atomic<u32> whole;         ///< 1 once all chunks have memory for good.
    Atomic<u64> failed_loans;  ///< Loans that found no chunk. For inspectors.

    Atomic<u32> rover;       ///< The chunk at which the next sweep starts.
    Atomic<u32> next_ring;   ///< The channel whose ring is the next to be scanned for chunks.
    Atomic<u32> credit;      ///< Chunks that may get memory before all are swept again.
    Atomic<u32> first_cold;  ///< No chunk below this is cold.
    Atomic<u32> returns;     ///< Rises when memory has been given back.
    Atomic<u32> rounds;      ///< Rises when a keeper starts on the pool.

    Atomic<u32> grace;       ///< Loans that may evict with no search, since the last was in vain.
    Atomic<u32> victim;      ///< The channel that had the longest backlog then.
    Atomic<u32> longest;     ///< That backlog. 0 if only the newest samples were left.
    Atomic<u16> is_starved;  ///< 1 if it was memory that was lacking then, and not chunks.
    /// After a loan has had to take from other pools: for how many rounds those spare this one.
    Atomic<u16> pressed;
};
FLOE_OFFSET(PoolRecord, token, 0);
FLOE_OFFSET(PoolRecord, issued, 8);
FLOE_OFFSET(PoolRecord, whole, 12);
FLOE_OFFSET(PoolRecord, failed_loans, 16);
FLOE_OFFSET(PoolRecord, rover, 24);
FLOE_OFFSET(PoolRecord, next_ring, 28);
FLOE_OFFSET(PoolRecord, credit, 32);
FLOE_OFFSET(PoolRecord, first_cold, 36);
FLOE_OFFSET(PoolRecord, returns, 40);
FLOE_OFFSET(PoolRecord, rounds, 44);
FLOE_OFFSET(PoolRecord, grace, 48);
FLOE_OFFSET(PoolRecord, victim, 52);
FLOE_OFFSET(PoolRecord, longest, 56);
FLOE_OFFSET(PoolRecord, is_starved, 60);
FLOE_OFFSET(PoolRecord, pressed, 62);
FLOE_SIZE(PoolRecord, 64);

}  // namespace floe::detail
