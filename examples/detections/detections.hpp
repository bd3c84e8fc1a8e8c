#pragma once

#include <cstdint>

#include <floe/floe.hpp>

struct Box {
    float x, y, width, height;
};
FLOE_FIELDS(Box, x, y, width, height);

struct Point {
    double x, y;
};
FLOE_FIELDS(Point, x, y);

struct Lane {
    std::uint8_t id;
    floe::Vector<Point> points;
};
FLOE_FIELDS(Lane, id, points);

struct Detections {
    std::int64_t time;
    floe::String frame;
    floe::Vector<Box> boxes;
    floe::Vector<Lane> lanes;
};
FLOE_FIELDS(Detections, time, frame, boxes, lanes);

inline constexpr std::int64_t last_time = 3;
