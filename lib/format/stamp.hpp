#pragma once

#include "base/numbers.hpp"

namespace floe::detail {

/// What a chunk is being used for: nothing, a loan of one tenant of a channel, or one sample of a
/// channel. Only `free` and `cold` ever come back, and each always means the same, so a
/// compare-and-swap from a stamp seen earlier is safe.
///
///              63  62  61         46 45  44                            0
///             +---+---+-------------+---+-------------------------------+
///     free    | 0 | 0 |      0      | 0 |               0               |
///     loan    | 0 | 1 |   channel   | 0 |   generation of the channel   |
///     sample  | 1 | 0 |   channel   |  low bits of the sequence number  |
///     tended  | 0 | 0 | participant | 1 | generation of the participant |
///     cold    | 0 | 0 |      0      | 0 |          0xc01dc01d           |
///     copy    | 0 | 0 |      0      | 0 |               1               |
///             +---+---+-------------+---+-------------------------------+
///
/// `tended` and `cold` are for the chunks of a slab that is changing or lacks its memory: see
/// reclaim/slabs.hpp. No chunk has the last. In a pin it stands for a small sample, of which its
/// holder has a copy.
class Stamp {
public:
    static constexpr int number_bits = 46;
    static constexpr u64 number_mask = (u64{1} << number_bits) - 1;

    constexpr Stamp() noexcept : bits_(0) {}
    constexpr explicit Stamp(u64 bits) noexcept : bits_(bits) {}

    static constexpr Stamp free() noexcept { return Stamp(); }
    static constexpr Stamp copy() noexcept { return Stamp(1); }
    static constexpr Stamp cold() noexcept { return Stamp(0xc01dc01d); }
    static constexpr Stamp tended(u32 participant, u32 generation) noexcept {
        return Stamp(tended_bit | u64{participant} << number_bits | generation);
    }
    static constexpr Stamp loan(u32 channel, u32 generation) noexcept {
        return Stamp(loan_bit | u64{channel} << number_bits | generation);
    }
    static constexpr Stamp sample(u32 channel, u64 sequence) noexcept {
        return Stamp(sample_bit | u64{channel} << number_bits | (sequence & number_mask));
    }

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr bool is_sample() const noexcept { return (bits_ & sample_bit) != 0; }
    constexpr bool is_loan() const noexcept { return bits_ >> 62 == 1; }
    constexpr u32 channel() const noexcept { return static_cast<u16>(bits_ >> number_bits); }
    constexpr bool is_cold() const noexcept { return bits_ == cold().bits_; }
    constexpr bool is_tended() const noexcept {
        return bits_ >> 62 == 0 && (bits_ & tended_bit) != 0;
    }
    constexpr u32 participant() const noexcept { return channel(); }
    constexpr u32 generation() const noexcept { return static_cast<u32>(bits_); }

    /// How far the sample's sequence lies below `head`.
    constexpr u64 distance_to(u64 head) const noexcept { return (head - bits_) & number_mask; }

    /// Whether the sample's sequence is at least `from` and below `to`. A stamp keeps only the low
    /// bits, so a very old one may briefly seem to be inside, which just delays its reuse.
    constexpr bool within(u64 from, u64 to) const noexcept {
        return ((bits_ - from) & number_mask) < excess(to, from);
    }

private:
    static constexpr u64 tended_bit = u64{1} << 45;
    static constexpr u64 loan_bit = u64{1} << 62;
    static constexpr u64 sample_bit = u64{1} << 63;

    u64 bits_;
};

}  // namespace floe::detail
