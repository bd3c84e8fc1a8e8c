// What floe knows of a type, and what it says when two builds disagree.

#include <algorithm>
#include <cstdint>
#include <iostream>

#include <floe/floe.hpp>

struct Ego {
    std::int64_t time;
    float speed, steer;
    floe::FixedString<16> frame;
};
FLOE_FIELDS(Ego, time, speed, steer, frame);

class Odometer {
public:
    void add(double metres) { metres_ += metres; }

private:
    double metres_ = 0;
    friend FLOE_FIELDS(Odometer, metres_);
};

/// Stands for another build of `Ego`, in which two fields have changed places.
struct SwappedEgo {
    std::int64_t time;
    float steer, speed;
    floe::FixedString<16> frame;
};
FLOE_FIELDS(SwappedEgo, time, steer, speed, frame);

template <>
struct floe::TypeTraits<SwappedEgo> {
    static constexpr const char* name = "Ego";
};

/// As from a library that cannot be changed: its copy constructor is not trivial.
struct Colour {
    Colour() = default;
    Colour(const Colour& other) { std::copy_n(other.channels, 3, channels); }
    float channels[3] = {};
};

template <>
struct floe::TypeTraits<Colour> {
    static constexpr bool safe_in_place = true;
    using DescribedAs = float[3];
};

int main() {
    auto self = floe::Participant::join("types").value();
    auto ego = self.publisher<Ego>("ego").value();
    std::cout << self.subscriber<SwappedEgo>("ego", floe::keep_latest(1)).error().message() << '\n';

    const floe::SampleType type = floe::sample_type<Colour, Odometer>();
    for (const floe::TypeInfo& one : {type.payload, type.header}) {
        const auto description = floe::Description::decode(one.description).value();
        std::cout << description.spell(description.root());
        for (const floe::Field& field : description.root().fields) std::cout << ' ' << field.name;
        std::cout << '\n';
    }

    const std::string descriptor_set = "the bytes of a FileDescriptorSet";
    floe::PublisherOptions options;
    options.encoding = {"protobuf", "car.Plan", "protobuf", descriptor_set};
    auto plans = self.publisher<std::byte[]>("plan", options).value();
    std::cout << floe::to_string(self.find("plan").value().at(0).type.value()) << '\n';
}
