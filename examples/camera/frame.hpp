#pragma once

#include <cstdint>

#include <floe/fields.hpp>

/// One 1080p RGB picture, 6.2 MB. Publishing it costs the same as publishing one byte.
struct Frame {
    static constexpr int width = 1920;
    static constexpr int height = 1080;

    int number;
    std::uint8_t pixels[height][width][3];
};
FLOE_FIELDS(Frame, number, pixels);

inline constexpr int last_frame = 10;
