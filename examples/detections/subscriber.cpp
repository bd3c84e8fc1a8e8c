// Reads the parts of a message in place.

#include <iostream>

#include "detections.hpp"

using namespace std::chrono_literals;

int main() {
    auto self = floe::Participant::join("planner").value();
    auto in = self.subscriber<Detections>("camera/detections", floe::lossless(4)).value();
    for (std::int64_t time = 0; time != last_time;) {
        auto taken = in.take(10s);
        if (!taken) {
            std::cerr << taken.error().message() << '\n';
            return 1;
        }
        const floe::Sample<Detections>& sample = *taken;
        time = sample->time;

        std::cout << sample.get(sample->frame) << ": " << sample.get(sample->boxes).size()
                  << " boxes";
        for (const Lane& lane : sample.get(sample->lanes)) {
            std::cout << ", lane " << +lane.id << " at x =";
            for (const Point& point : sample.get(lane.points)) std::cout << ' ' << point.x;
        }
        std::cout << '\n';
    }
}
