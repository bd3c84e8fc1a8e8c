#pragma once

#include "base/numbers.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

/// Tells whether a publisher sends so fast that taking its chunks back one by one would slow it.
/// Only then are spare chunks worth their memory.
class Pace {
public:
    bool is_fast() const noexcept { return is_fast_; }

    /// `sent` counts its samples. This reads the clock only once in many of them.
    void note(u64 sent, u32 subscribers) noexcept {
        if (sent - sent_ >= (is_fast_ ? 64 : 512)) measure(sent, subscribers);
    }

    void measure(u64 sent, u32 subscribers) noexcept {
        using namespace std::chrono_literals;
        const Deadline now = Clock::now();
        // Many times what it costs to take chunks back, which reads each subscriber.
        const auto short_interval = 1500ns + subscribers * 500ns;
        const auto samples = static_cast<u32>(std::min<u64>(sent - sent_, 1 << 20));
        if (time_ != Deadline() && now - time_ < samples * short_interval) {
            fast_until_ = now + 1s;  // Across the pauses between bursts.
        }
        is_fast_ = now < fast_until_;
        sent_ = sent;
        time_ = now;
    }

private:
    u64 sent_ = ~u64{0} >> 1;  ///< Far from any, so that the first `note` starts the clock.
    Deadline time_{};
    Deadline fast_until_{};
    bool is_fast_ = false;
};

}  // namespace floe::detail
