#pragma once

// A ring is a block of equal slots, and the sample with sequence number `s` lies in slot
// `s % length`. A slot holds either a small sample itself, or the name of a chunk.
//
// The publisher starts to overwrite a slot only after it has committed the slot before. So a reader
// that has copied a slot, and then finds the one before it still older, has a whole copy.

#include <algorithm>

#include "floe/sample.hpp"
#include "floe/type.hpp"
#include "format/chunk.hpp"

namespace floe::detail {

/// Where a sample's bytes are, and how many.
///
///     63                  32 31                                    0
///     +---------------------+---------------------------------------+
///     | bytes of its payload | a ChunkRef, or 0: they are in the slot |
///     +---------------------+---------------------------------------+
class Content {
public:
    /// A size of this or more is in the chunk's header.
    static constexpr u64 huge = 0xffffffff;

    constexpr explicit Content(u64 bits) noexcept : bits_(bits) {}
    constexpr Content(ChunkRef chunk, u64 size) noexcept
        : bits_(std::min(size, huge) << 32 | chunk.bits()) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr ChunkRef chunk() const noexcept { return ChunkRef(static_cast<u32>(bits_)); }
    constexpr bool is_in_slot() const noexcept { return chunk().bits() == 0; }
    constexpr u64 size() const noexcept { return bits_ >> 32; }

private:
    u64 bits_;
};

/// Only the channel's publisher writes a slot.
///
///     0          8        16     24        32                        slot_bytes
///     +----------+--------+------+---------+-------------+-----------+
///     | sequence | ticket | time | content | user header |  payload  |
///     +----------+--------+------+---------+-------------+-----------+
///                                           \__ of a small sample __/
///
/// In a channel that `replays`, a slot's last word is 1 + its sample's original time, or 0.
struct RingSlot {
    Atomic<u64> sequence;  ///< Of its sample, or 0. Storing it commits the sample.
    Atomic<u64> ticket;    ///< Its place among the samples of the topic's other channels.
    Atomic<u64> time;      ///< When it was published, in monotonic nanoseconds, or 0.
    Atomic<u64> content;   ///< A `Content`.

    /// A small sample. Its words are atomic, since a reader may be overtaken while it copies them.
    Atomic<u64>* words() noexcept { return reinterpret_cast<Atomic<u64>*>(this + 1); }
};
FLOE_OFFSET(RingSlot, sequence, 0);
FLOE_OFFSET(RingSlot, ticket, 8);
FLOE_OFFSET(RingSlot, time, 16);
FLOE_OFFSET(RingSlot, content, 24);
FLOE_SIZE(RingSlot, 32);

inline constexpr u32 most_slot_bytes = sizeof(RingSlot) + max_copied_size;
static_assert(most_slot_bytes == 128, "a slot is two cache lines at most");

/// Every slot is a multiple of this long.
inline constexpr u32 slot_step = 16;

/// An event is a sample of one `u32`. Its rings are long, so their slots are as short as can be.
inline constexpr u32 event_slot_bytes = sizeof(RingSlot) + slot_step;

/// The strictest alignment of a small sample, and the most bytes before its payload.
inline constexpr u32 small_alignment = 64;

/// Where a small sample's payload starts, from its user header.
inline u64 small_payload_offset(const SampleType& type) noexcept {
    return align_up(type.header.size,
                    std::max({type.payload.alignment, type.header.alignment, u32{sizeof(u64)}}));
}

/// The slots for a type: one or two cache lines if its samples can be small, else just the struct.
inline u32 slot_bytes_for(const SampleType& type) noexcept {
    const u64 offset = small_payload_offset(type);
    const u64 least = sizeof(RingSlot) + offset + type.payload.size;
    if (least > most_slot_bytes || offset > small_alignment ||
        type.payload.alignment > small_alignment) {
        return sizeof(RingSlot);
    }
    return !type.has_fixed_size() || least > most_slot_bytes / 2 ? most_slot_bytes
                                                                 : most_slot_bytes / 2;
}

/// A channel's rings come in levels, and it only ever moves up:
///
///     0          two slots, for a channel with no history that never had a subscriber
///     1 to 14    for a depth or history of up to 8, 16, and so on to 65,536
///     15         just the unread samples of a closed channel
inline constexpr u32 remnant_level = 15;

constexpr u32 ring_depth(u32 level) noexcept {
    return level == 0 ? 0 : least_ring_depth << (level - 1);
}

/// How many samples a subscriber keeps in a ring of that level, if it is sure of `least` and would
/// like `wanted`.
constexpr u32 depth_within(u32 level, u32 least, u32 wanted) noexcept {
    return std::max(least, std::min(wanted, ring_depth(std::min(level, remnant_level))));
}

constexpr u32 ring_level_for(u32 depth) noexcept {
    u32 level = depth == 0 ? 0 : 1;
    while (level + 1 < remnant_level && depth > ring_depth(level)) ++level;
    return level;
}

constexpr u32 ring_length(u32 level) noexcept {
    return level == 0 ? 2 : ring_depth(level) + ring_slack;
}

constexpr u64 ring_bytes(u32 depth, u32 slot_bytes) noexcept {
    return u64{ring_length(ring_level_for(depth))} * slot_bytes;
}

}  // namespace floe::detail
