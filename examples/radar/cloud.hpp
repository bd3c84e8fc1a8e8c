#pragma once

#include <cstdint>

#include <floe/fields.hpp>
#include <floe/topic.hpp>

/// One echo. A cloud is a slice of these, `Point[]`, whose length changes with each scan.
struct Point {
    float x, y, z;  ///< Metres.
    float speed;    ///< Metres a second, away from the radar.
};
FLOE_FIELDS(Point, x, y, z, speed);

/// The user header: what is said once for the whole cloud. It travels in the same chunk.
struct CloudHeader {
    std::uint32_t scan;
    float temperature;  ///< Degrees Celsius.
};
FLOE_FIELDS(CloudHeader, scan, temperature);

inline const floe::Topic cloud_topic{"Radar", "FrontLeft", "Points"};
inline constexpr std::uint32_t scan_count = 5;
