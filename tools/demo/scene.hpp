#pragma once

// What the demo's processes agree on.

#include <chrono>
#include <cstddef>
#include <cstdint>

#include <floe/fields.hpp>

namespace demo {

using Clock = std::chrono::steady_clock;

inline constexpr const char* topic = "camera/front";
inline constexpr int frames_per_second = 30;

struct Pixel {
    std::uint8_t red, green, blue;
};
FLOE_FIELDS(Pixel, red, green, blue);

struct Frame {
    static constexpr std::size_t width = 1920;
    static constexpr std::size_t height = 1080;

    std::uint64_t number;
    Clock::time_point published;
    Pixel pixels[height][width];
};
FLOE_FIELDS(Frame, number, published, pixels);

/// The only pool. At 54 MiB it fits a container's 64 MB of /dev/shm.
inline constexpr std::uint64_t chunk_size = 6 << 20;
inline constexpr std::uint64_t chunk_count = 9;

/// How many frames the tracker holds between two takes.
inline constexpr std::size_t tracker_holds = 4;
/// The most chunks in use without the tracker: the camera's loan, and the detector's unread and
/// held samples.
inline constexpr std::size_t survivors_reach = 3;

static_assert(sizeof(Frame) <= chunk_size);
static_assert(survivors_reach < tracker_holds, "a leak must show in the count of used chunks");
static_assert(survivors_reach + tracker_holds + 1 <= chunk_count);

/// What a process tells the demo about each frame that it handled.
struct Report {
    Clock::time_point when;
    Clock::duration latency;  ///< A consumer's: from just before `publish` until `take` returned.
    std::size_t held;         ///< A consumer's samples.
    std::size_t subscribers;  ///< The camera's.
    bool is_replayed = false;
};
FLOE_FIELDS(Report, when, latency, held, subscribers, is_replayed);

}  // namespace demo
