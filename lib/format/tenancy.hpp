#pragma once

// Who has an entry of the participant, channel or subscription table.

#include "base/atomic.hpp"
#include "format/dimensions.hpp"

namespace floe::detail {

/// An entry goes through these from top to bottom, and may skip any.
enum class Phase : u8 {
    vacant,   ///< It has no tenant, and no block of the heap.
    open,     ///< In use.
    closing,  ///< An endpoint that is closed but has handles out, or a participant found dead.
    closed,   ///< It holds no chunk of its own. A channel may still have unread samples.
    dead,     ///< The same, but closed by a survivor.
};

/// Opening, closing and death each change this word with one atomic operation, and the generation
/// keeps a late one from hitting the next tenant.
///
///     63              32 31       16 15       8 7    4    3      2     0
///     +-----------------+-----------+----------+------+---------+-------+
///     |   generation    |   owner   |  deaths  |  0   | adopted | phase |
///     +-----------------+-----------+----------+------+---------+-------+
///
/// - generation: rises with each tenant, and when the entry is vacated.
/// - owner: the slot of the participant whose death closes the entry.
/// - deaths: bit `n` is set if the generation `n + 1` before this one ended as `dead`.
/// - adopted: set once the entry has passed from its maker to a server, or to a pattern.
class Tenancy {
public:
    constexpr Tenancy() noexcept : bits_(0) {}
    constexpr explicit Tenancy(u64 bits) noexcept : bits_(bits) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u32 generation() const noexcept { return static_cast<u32>(bits_ >> 32); }
    constexpr u32 owner() const noexcept { return static_cast<u16>(bits_ >> 16); }
    constexpr Phase phase() const noexcept { return static_cast<Phase>(bits_ & phase_mask); }
    constexpr bool is_open() const noexcept { return phase() == Phase::open; }
    /// Whether it is free for a new tenant, as far as its last one goes.
    constexpr bool is_closed() const noexcept { return !is_open() && phase() != Phase::closing; }
    constexpr bool is_vacant() const noexcept { return phase() == Phase::vacant; }
    constexpr bool is_adopted() const noexcept { return (bits_ & adopted_bit) != 0; }

    /// Whether that generation ended as `dead`. Only this one and the eight before it are known.
    constexpr bool has_died(u32 tenant) const noexcept {
        const u32 age = generation() - tenant;
        return age <= 8 && (deaths() >> age & 1) != 0;
    }

    constexpr Tenancy in(Phase next) const noexcept {
        return Tenancy((bits_ & ~phase_mask) | static_cast<u8>(next));
    }
    constexpr Tenancy successor(u32 next_owner) const noexcept {
        return Tenancy(u64{generation() + 1} << 32 | u64{next_owner} << 16 |
                       (deaths() & 0xff) << 8 | static_cast<u8>(Phase::open));
    }
    constexpr Tenancy vacated() const noexcept { return successor(0).in(Phase::vacant); }
    constexpr Tenancy adopted_by(u32 next_owner) const noexcept {
        return Tenancy((bits_ & ~u64{0xffff0000}) | u64{next_owner} << 16 | adopted_bit);
    }

    friend constexpr bool operator==(Tenancy a, Tenancy b) noexcept { return a.bits_ == b.bits_; }
    friend constexpr bool operator!=(Tenancy a, Tenancy b) noexcept { return a.bits_ != b.bits_; }

private:
    static constexpr u64 phase_mask = 7;
    static constexpr u64 adopted_bit = 8;

    /// Bit `n` is about the generation `n` before this one.
    constexpr u64 deaths() const noexcept {
        return (bits_ >> 8 & 0xff) << 1 | (phase() == Phase::dead ? 1 : 0);
    }

    u64 bits_;
};

/// A `Tenancy` in shared memory. Its loads pair with its stores, and so show what the tenant wrote
/// before it opened or closed.
class TenancyCell {
public:
    Tenancy load() const noexcept { return Tenancy(bits_.load(acquire)); }
    void store(Tenancy tenancy) noexcept { bits_.store(tenancy.bits(), release); }
    bool move(Tenancy from, Phase to) noexcept { return replace(from, from.in(to)); }
    bool replace(Tenancy from, Tenancy to) noexcept {
        u64 expected = from.bits();
        return bits_.compare_exchange_strong(expected, to.bits(), acq_rel);
    }

private:
    Atomic<u64> bits_;
};

/// The part of a channel's or subscription's entry that searches read. Rows lie side by side, so a
/// search touches few cache lines.
///
///     0         8       12  16
///     +---------+-------+---+
///     | tenancy | label |   |
///     +---------+-------+---+
struct Row {
    /// The holder of the registry mutex opens and vacates it. Its owner or a survivor closes it.
    TenancyCell tenancy;
    /// The hash of its topic's kind and name. By the holder of the mutex, before the entry opens.
    Atomic<u32> label;
};
FLOE_OFFSET(Row, tenancy, 0);
FLOE_OFFSET(Row, label, 8);
FLOE_SIZE(Row, 16);

}  // namespace floe::detail
