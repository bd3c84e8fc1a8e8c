#pragma once

#include <algorithm>
#include <memory>

#include "floe/detail/core.hpp"
#include "platform/clock.hpp"
#include "protocol/trace.hpp"

namespace floe::detail {

/// Writes a subscriber's trace, while a tracer wants that.
class Tap {
public:
    /// Set in the `pin` of a sample that is traced, so that releasing any other costs nothing.
    static constexpr u32 traced_bit = max_handles;

    /// With no `pins` it never traces.
    explicit Tap(u32 pins) : takes_(pins != 0 ? new Take[pins] : nullptr) {}

    bool is_on() const noexcept { return static_cast<bool>(trace_); }

    /// Starts or stops, after the subscription has changed.
    void follow(const Tables& tables, const Subscription& subscription) noexcept {
        if (!takes_ || tables.names_open(subscription->tracer) == is_on()) return;
        if (is_on()) {
            std::exchange(trace_, {}).let_go();
        } else {
            trace_ = Trace::use(tables, subscription);
        }
    }

    /// While it is on. A sample from before that has no time of publishing, and so no wait.
    void taken(RawSample& sample, u64 published) noexcept {
        // Within one tick of a coarse clock, a time of publishing may be a little ahead.
        const u64 now = std::max(published, monotonic_nanoseconds());
        takes_[sample.pin] = {trace_.share(), sample.publisher, sample.origin, sample.sequence,
                              now};
        sample.pin |= traced_bit;
        if (published != 0) {
            trace_.write({sample.publisher, sample.origin, sample.sequence, published, now});
        }
    }

    /// On any thread, while the pin is still set.
    void released(u32 pin) const noexcept {
        const Take& take = takes_[pin];
        take.trace.write({take.publisher, take.origin, take.sequence | TraceEvent::held_bit,
                          take.time, std::max(take.time, monotonic_nanoseconds())});
        take.trace.let_go();
    }

private:
    struct Take {
        Trace trace;
        Id publisher;
        Id origin;
        u64 sequence;
        u64 time;
    };

    Trace trace_;
    std::unique_ptr<Take[]> takes_;  ///< One for each pin.
};

}  // namespace floe::detail
