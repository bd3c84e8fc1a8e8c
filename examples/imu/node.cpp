// A C++ node that the C driver feeds. Each side declares the struct, and floe checks the fields.

#include <chrono>
#include <iostream>

#include <floe/floe.hpp>

namespace car {

struct Imu {
    std::int64_t time;
    float acceleration[3];
    floe::FixedString<16> frame;
};
FLOE_FIELDS(Imu, time, acceleration, frame);

}  // namespace car

int main() {
    auto self = floe::Participant::join("odometry").value();
    auto readings = self.subscriber<car::Imu>("imu", floe::lossless(8)).value();
    for (int count = 0; count < 3; ++count) {
        const auto imu = readings.take(std::chrono::seconds(10)).value();
        std::cout << imu->time << ": " << imu->acceleration[2] << " m/s2 in " << imu->frame.c_str()
                  << '\n';
    }
}
