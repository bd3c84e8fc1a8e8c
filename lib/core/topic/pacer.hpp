#pragma once

#include <algorithm>

#include "base/numbers.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

/// Keeps a lossless subscriber off the heels of a flat-out publisher.
///
/// Each look at the line of the ring that the publisher is writing takes it away, and the publisher
/// waits to get it back. So a subscriber that keeps finding samples there tries a short pause. It
/// goes on pausing while each pause lets a queue build up, and otherwise tries ever more rarely.
class Pacer {
public:
    /// A queue shorter than this reaches into the publisher's line.
    static constexpr u64 distance = 8;

    /// For a sample that came with no wait before it, and has no such queue behind it. True if it
    /// paused.
    bool on_heels(u64 sequence) noexcept { return --countdown_ == 0 && decide(sequence); }

private:
    static constexpr std::chrono::nanoseconds pause{1000};
    static constexpr u32 least_patience = 64;
    static constexpr u32 most_patience = 1 << 16;

    [[gnu::noinline]] bool decide(u64 sequence) noexcept {
        if (paused_ && sequence - paused_at_ < distance / 2) {
            paused_ = false;
            countdown_ = patience_ = std::min(2 * patience_, most_patience);
            return false;
        }
        if (paused_) patience_ = least_patience;
        paused_ = true;
        paused_at_ = sequence;
        countdown_ = 1;
        spin_for(pause, 1, [] { return false; });
        return true;
    }

    u32 countdown_ = least_patience;
    u32 patience_ = least_patience;
    u64 paused_at_ = 0;
    bool paused_ = false;
};

}  // namespace floe::detail
