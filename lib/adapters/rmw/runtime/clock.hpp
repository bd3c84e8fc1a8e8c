#pragma once

#include <algorithm>
#include <chrono>

#include "contract/qos.hpp"

namespace floe::ros {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
inline constexpr Time never = Time::max();

/// `never` if the sum is too large.
inline Time later(Time start, Duration length) {
    return length > never - std::max(start, Time()) ? never : start + length;
}

inline Duration left_until(Time end) {
    return end == never ? infinite : end - Clock::now();
}

/// What ROS calls a time point: nanoseconds since 1970.
inline std::int64_t wall_time() {
    return Duration(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace floe::ros
