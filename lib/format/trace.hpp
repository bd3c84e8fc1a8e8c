#pragma once

// A trace is a ring of what one subscriber has done with its samples, and event `n` lies in slot
// `n % length`. Any of the subscriber's threads writes it, and any number of tracers read it.
// Nobody waits for anybody: a checksum tells a whole event from a torn or an older one.

#include <array>

#include "base/atomic.hpp"
#include "format/dimensions.hpp"

namespace floe::detail {

///     0       8           16       24         32     40   48
///     +-------+-----------+--------+----------+------+----+
///     | check | publisher | origin | sequence | from | to |
///     +-------+-----------+--------+----------+------+----+
///              \_______________ the facts _______________/
///
/// `from` and `to` are monotonic nanoseconds: of the publish and the take, or, if `sequence` has
/// `held_bit` set, of the take and the release.
struct TraceEvent {
    static constexpr u64 held_bit = u64{1} << 63;
    using Facts = std::array<u64, 5>;

    Atomic<u64> check;     ///< `checksum` of the rest.
    Atomic<u64> facts[5];  ///< In the order of the drawing.

    /// For event `number` of the subscriber with that `Id`.
    static constexpr u64 checksum(u64 subscriber, u64 number, const Facts& values) noexcept {
        constexpr u64 odd = 0x9e3779b97f4a7c15;
        u64 sum = (subscriber * odd + number) * odd;
        for (const u64 value : values) sum = (sum ^ sum >> 32 ^ value) * odd;
        return sum;
    }
};
FLOE_OFFSET(TraceEvent, check, 0);
FLOE_OFFSET(TraceEvent, facts, 8);
FLOE_SIZE(TraceEvent, 48);

}  // namespace floe::detail
