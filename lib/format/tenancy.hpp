#pragma once

#include "base/atomic.hpp"
#include "base/numbers.hpp"

namespace floe::detail {

enum class Phase : u8 {
    closed,   ///< The entry roots nothing of its own. A channel may still have samples to drain.
    open,     ///< In use.
    closing,  ///< An endpoint that is closed but has handles out, or a participant found dead.
    buried,   ///< Closed by a survivor.
};

/// Who has a table entry, in one word. Opening, closing and death each change it with one atomic
/// operation, and the generation keeps a late one from hitting the next tenant.
class Tenancy {
public:
    constexpr Tenancy() noexcept : bits_(0) {}
    constexpr explicit Tenancy(u64 bits) noexcept : bits_(bits) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u32 generation() const noexcept { return static_cast<u32>(bits_ >> 32); }
    /// The slot of the participant that it belongs to.
    constexpr u32 owner() const noexcept { return static_cast<u16>(bits_ >> 16); }
    constexpr Phase phase() const noexcept { return static_cast<Phase>(bits_ & phase_mask); }
    constexpr bool is_open() const noexcept { return phase() == Phase::open; }
    constexpr bool is_closed() const noexcept {
        return phase() == Phase::closed || phase() == Phase::buried;
    }
    constexpr bool is_adopted() const noexcept { return (bits_ & adopted_bit) != 0; }

    /// Whether this tenant, or one of the eight before it, was buried.
    constexpr bool was_buried(u32 tenant) const noexcept {
        const u32 age = generation() - tenant;
        return age <= 8 && (burials() >> age & 1) != 0;
    }

    constexpr Tenancy in(Phase next) const noexcept {
        return Tenancy((bits_ & ~phase_mask) | static_cast<u8>(next));
    }
    constexpr Tenancy successor(u32 next_owner) const noexcept {
        return Tenancy(u64{generation() + 1} << 32 | u64{next_owner} << 16 |
                       (burials() & 0xff) << 8 | static_cast<u8>(Phase::open));
    }
    /// The same tenant, in the hands of another endpoint than its maker.
    constexpr Tenancy adopted_by(u32 next_owner) const noexcept {
        return Tenancy((bits_ & ~u64{0xffff0000}) | u64{next_owner} << 16 | adopted_bit);
    }

    friend constexpr bool operator==(Tenancy a, Tenancy b) noexcept { return a.bits_ == b.bits_; }
    friend constexpr bool operator!=(Tenancy a, Tenancy b) noexcept { return a.bits_ != b.bits_; }

private:
    static constexpr u64 phase_mask = 3;
    static constexpr u64 adopted_bit = 4;

    /// Bit `n` is about the tenant `n` generations back.
    constexpr u64 burials() const noexcept {
        return (bits_ >> 8 & 0xff) << 1 | (phase() == Phase::buried ? 1 : 0);
    }

    u64 bits_;
};

/// A `Tenancy` in shared memory. Its loads pair with its stores, and so show what the tenant wrote
/// before it opened or closed.
class TenancyCell {
public:
    Tenancy load() const noexcept { return Tenancy(bits_.load(acquire)); }
    void open(Tenancy tenancy) noexcept { bits_.store(tenancy.bits(), release); }
    bool move(Tenancy from, Phase to) noexcept { return replace(from, from.in(to)); }
    bool replace(Tenancy from, Tenancy to) noexcept {
        u64 expected = from.bits();
        return bits_.compare_exchange_strong(expected, to.bits(), acq_rel);
    }

private:
    Atomic<u64> bits_;
};

}  // namespace floe::detail
