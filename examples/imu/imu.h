/* One reading of an inertial sensor, for C. node.cpp has its C++ twin. */

#ifndef IMU_H
#define IMU_H

#include <floe/floe.h>

typedef struct Imu {
    int64_t time;
    float acceleration[3];
    floe_fixed_string(16) frame;
} Imu;

/* clang-format off */
static const floe_type imu_type = {FLOE_STRUCT(Imu, "car::Imu",
    FLOE_FIELD(Imu, time, FLOE_INT64),
    FLOE_FIELD(Imu, acceleration, FLOE_ARRAY(FLOE_FLOAT, 3)),
    FLOE_FIELD(Imu, frame, FLOE_FIXED_STRING(16)))};
/* clang-format on */

#endif
