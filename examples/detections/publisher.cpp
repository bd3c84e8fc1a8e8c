// A message with a string, an array and arrays in an array, built in one loan.

#include <iostream>
#include <string_view>
#include <vector>

#include "detections.hpp"

using namespace std::chrono_literals;

int main() {
    auto self = floe::Participant::join("perception").value();
    auto out = self.publisher<Detections>("camera/detections").value();
    if (!out.wait_for_subscribers(10s)) {
        std::cerr << "no subscriber came; start detections_subscriber\n";
        return 1;
    }
    for (std::int64_t time = 1; time <= last_time; ++time) {
        const std::string_view frame = "front_camera";
        const std::vector<Box> boxes(static_cast<std::size_t>(time), {10, 20, 4, 2});
        const std::vector<std::vector<Point>> lanes = {{{0, 0}, {0, 10}}, {{3, 0}, {3, 5}, {4, 9}}};

        std::size_t room = floe::room_for<char>(frame.size()) + floe::room_for<Box>(boxes.size()) +
                           floe::room_for<Lane>(lanes.size());
        for (const auto& points : lanes) room += floe::room_for<Point>(points.size());

        auto loan = out.loan(room).value();
        loan->time = time;
        loan.assign(loan->frame, frame).value();
        loan.assign(loan->boxes, boxes.data(), boxes.size()).value();
        loan.resize(loan->lanes, lanes.size()).value();
        for (std::size_t index = 0; index < lanes.size(); ++index) {
            Lane& lane = loan.get(loan->lanes)[index];
            lane.id = static_cast<std::uint8_t>(index);
            loan.assign(lane.points, lanes[index].data(), lanes[index].size()).value();
        }
        std::cout << "published " << loan.size_bytes() << " bytes\n";
        out.publish(std::move(loan)).value();
    }
}
