// One side of a topic for each type that is hard to describe. With no argument it subscribes,
// prints what it knows of some, and stays until its input ends. With one, it makes the publishers.

#include <iostream>
#include <limits>

#include <Eigen/Geometry>

#define slots  // NOLINT(readability-identifier-naming): as Qt does.

#include "../types/outline.hpp"
#include "../types/specimens.hpp"

struct Pose {
    Eigen::Vector3f position;
    Eigen::Quaterniond rotation;
    Eigen::Matrix<float, 2, 3> columns;
    Eigen::Matrix<float, 2, 3, Eigen::RowMajor> rows;
    Eigen::Isometry2f transform;
    floe::FixedVector<Eigen::Vector4f, 2> corners;
};

int main(int argc, char** /*argv*/) {
    const auto self = floe::Participant::join("side").value();
    std::vector<floe::UntypedSubscriber> kept;
    int topic = 0;
    specimens::for_each([&](const floe::SampleType& type) {
        const std::string name = std::to_string(topic++);
        if (argc == 1)
            return kept.push_back(
                self.untyped_subscriber(name, type, floe::keep_latest(1)).value());
        const auto out = self.untyped_publisher(name, type).value();
        if (out.subscriber_count() == 1) return;
        std::cout << first_difference(self.find(name).value().at(0).type.value(), "there", type,
                                      "here")
                  << " in " << type.payload.name << '\n';
    });
    if (argc > 1) {
        Pose pose;
        pose.position = {1, 2, 3};
        pose.corners.push_back(Eigen::Vector4f(4, 5, 6, 7)).value();
        return self.publisher<Pose>("pose").value().publish(pose) ? 0 : 1;
    }
    auto poses = self.latest<Pose>("pose").value();
    std::cout << specimens::outline<specimens::Huge>() << '\n'
              << specimens::outline<specimens::Bits>() << '\n'
              << specimens::outline<specimens::Packed>() << '\n'
              << specimens::outline<Pose>() << "\nready" << std::endl;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    const Pose pose = poses.get().value();
    std::cout << pose.position.sum() + pose.corners[0].sum() << '\n';
}
