#pragma once

// A channel's window is the sequence numbers from its tail on. Anyone may narrow it to what is
// still needed, at any time and without a lock.

#include "protocol/tables.hpp"

namespace floe::detail {

/// What a channel's subscribers and history need of it.
struct Survey {
    u64 head = 0;
    u64 needed = 0;          ///< The oldest sequence that anyone may still take.
    u64 spared = 0;          ///< The oldest that history or a lossless subscriber needs.
    u64 limit = ~u64{0};     ///< The first that some lossless subscriber has no room for.
    Subscription slowest;    ///< That subscriber.
    u64 hindmost = ~u64{0};  ///< The lowest cursor.
    u64 tail = 0;

    /// Whether some `keep_latest` subscriber may be about to take what is no longer needed.
    bool overtakes() const noexcept { return hindmost < needed; }
    bool is_drained() const noexcept { return needed >= head; }
};

/// Reads only. If the channel has changed tenant since its lookup, everything counts as needed.
Survey survey(const Tables& tables, const Channel& channel) noexcept;

/// The same for a caller who knows the head, and that no newcomer will begin before `start`.
Survey survey_from(const Tables& tables, const Channel& channel, u64 head, u64 start) noexcept;

/// How many of the channel's samples the subscriber keeps.
inline u32 depth_in(const Channel& channel, const Subscription& subscription) noexcept {
    const u32 depth =
        std::min(subscription->depth.load(acquire), max_deepened);  // Pairs with `deepen`.
    const u32 least = subscription->least_depth.load(relaxed);
    return least == 0 ? depth
                      : depth_within(channel->level.load(relaxed), std::min(least, depth), depth);
}

/// The sequence number that the reader would take next, as of that survey.
inline u64 next_for(const Channel& channel, const Reader& reader, const Survey& found) noexcept {
    const bool lossless = reader.subscription->lossless.load(relaxed) != 0;
    const u64 oldest = lossless ? 0 : excess(found.head, depth_in(channel, reader.subscription));
    return std::max({reader.position(), found.needed, oldest});
}

/// Raises the tail to at least `sequence`, which a survey must have allowed, and returns the tail.
u64 raise_tail(const Channel& channel, u64 sequence) noexcept;

/// For a publisher that has ended: counts a sample that reached the ring but not yet the head.
void roll_forward(const Tables& tables, const Channel& channel) noexcept;

}  // namespace floe::detail
