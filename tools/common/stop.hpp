#pragma once

// For the commands that run until they are stopped. They end by returning, so that they leave the
// domain and restore the terminal on the way out.

#include <chrono>
#include <string_view>

namespace tools {

using Clock = std::chrono::steady_clock;

/// The longest that anything may sleep before it asks `stop_requested` again.
inline constexpr std::chrono::milliseconds longest_nap{100};

/// From now on SIGINT, SIGTERM, SIGHUP and a closed pipe only request a stop.
void catch_stop_signals();
bool stop_requested();

/// False if a stop was requested first.
bool sleep_until(Clock::time_point deadline);

/// Writes to stdout at once. It gives up if a stop is requested while the reader is stuck, and
/// throws on any failure but a closed pipe.
void emit(std::string_view text);

inline Clock::duration from_seconds(double seconds) {
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double in_seconds(Clock::duration span) {
    return std::chrono::duration<double>(span).count();
}

}  // namespace tools
