#pragma once

// A chunk is in use exactly while a loan, a window or a pin reaches it. Once none does, none will
// again until the chunk is claimed, so the answer may be kept for as long as the stamp stays.

#include <cstddef>

#include "protocol/tables.hpp"

namespace floe::detail {

/// A chunk, and the stamp that it had when it was looked at.
struct Candidate {
    Stamp stamp;
    u32 index = 0;
    bool pinned = false;
};

/// Whether a loan or a window reaches a chunk whose stamp was just read, with acquire. `channel`
/// is the stamp's, looked up after that, and `tail` is its tail or a survey's `needed`.
bool is_rooted(Stamp stamp, const Channel& channel, u64 tail) noexcept;

/// Comes between reading tails and reading pins. A subscriber whose pin is missed after it will
/// see the tail, and leave the sample alone.
inline void retire() noexcept {
    fence(Fence::retire);
}

/// Marks the candidates that any subscriber has pinned, and may reorder them. Either every cursor
/// was seen to be past them, or their tails were, before a `retire`.
void mark_pinned(const Tables& tables, Candidate* candidates, std::size_t count) noexcept;

/// The same for samples of one open channel, reading the pins of its own subscribers only.
void mark_pinned(const Tables& tables, const Channel& channel, Candidate* candidates,
                 std::size_t count) noexcept;

template <class Visit>
void for_each_pin(const Heap& heap, const SubscriptionEntry& subscription, Visit visit) {
    const u32 count = std::min(subscription.pin_count.load(acquire), max_handles);
    const auto* pins = heap.find<Atomic<u64>>(subscription.pins.load(), count);
    for (u32 index = 0; pins != nullptr && index < count; ++index) {
        // Pairs with the pin's release, so the holder's reads come before the chunk's next use.
        if (const u64 pin = pins[index].load(acquire)) visit(Stamp(pin));
    }
}

}  // namespace floe::detail
