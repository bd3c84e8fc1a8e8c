// A participant with described types. It says "ready", and leaves when its input ends.
//
// It keeps one sample on each of "ego", "scene", "points" and "maybes", which is built in a chunk
// full of 0xEE, and on "plan", which has an encoding. It prints each sample that comes on "in/ego"
// and "in/scene" as a C++ program sees it, and serves "count". "all", "number" and "matrix" only
// have types.
//
//     typed            does that
//     typed swapped    subscribes to "ego" with two fields swapped
//     typed idle|send|expect ENCODING COUNT SCHEMA_SIZE
//                      has that many endpoints of bytes on "t", each with a schema of its own

#include <cstring>
#include <iostream>
#include <limits>

#include "../types/specimens.hpp"

using specimens::Gear;

struct Wheel {
    float slip;
    bool locked;
};
FLOE_FIELDS(Wheel, slip, locked);

struct Ego {
    std::int8_t level;
    std::uint64_t time;
    float speed, steer;
    Gear gear;
    floe::FixedString<40> frame;
    floe::FixedVector<Wheel, 4> wheels;
    std::uint16_t ranges[20];
    char code[4];
    specimens::Private hidden;
};
FLOE_FIELDS(Ego, level, time, speed, steer, gear, frame, wheels, ranges, code, hidden);

struct Stamp {
    std::uint8_t source;
    std::uint32_t time;
};
FLOE_FIELDS(Stamp, source, time);

struct All {
    specimens::Plain plain;
    specimens::Bits bits;
    specimens::Packed packed;
    specimens::PragmaPacked pragma_packed;
    specimens::Aligned aligned;
    specimens::WithUnion with_union;
    specimens::Tagged tagged;
    specimens::NoDefault no_default;
    specimens::Standard standard;
    specimens::Scene scene;
    Wheel namesake;
    floe::FixedVector<std::array<short, 3>, 2> rows;
    int restrict;
};
FLOE_FIELDS(All, plain, bits, packed, pragma_packed, aligned, with_union, tagged, no_default,
            standard, scene, namesake, rows, restrict);

namespace {

/// Fills the bytes with 0xEE, and makes a `T` there that leaves them alone as far as it can.
template <class T>
void soil(T* place, std::size_t bytes) {
    std::memset(static_cast<void*>(place), 0xee, bytes);
    // Or the compiler would drop those stores, as being before the object's life.
    void (*volatile construct)(T*) = [](T* at) { ::new (static_cast<void*>(at)) T; };
    construct(place);
}

void fill(Ego& ego, Stamp& stamp) {
    soil(&ego, sizeof ego);
    soil(&stamp, sizeof stamp);
    stamp.source = 1;
    stamp.time = 2;
    ego.level = -3;
    ego.time = ~std::uint64_t{0};
    ego.speed = 13.9F;
    ego.steer = -std::numeric_limits<float>::infinity();
    ego.gear = Gear::drive;
    ego.frame = "base\x1b";
    ego.wheels.resize(2).value();
    for (Wheel& wheel : ego.wheels) {
        soil(&wheel, sizeof wheel);
        wheel.slip = 0.25F;
        wheel.locked = &wheel != ego.wheels.data();
    }
    for (std::uint16_t index = 0; index < 20; ++index) ego.ranges[index] = index;
    std::memcpy(ego.code, "ab\0", sizeof ego.code);
}

void fill(floe::Loan<specimens::Scene>& scene) {
    soil(scene.data(), scene.size_bytes() + scene.room());
    scene.assign(scene->frame, "map").value();
    for (const std::uint8_t id : std::array<std::uint8_t, 2>{7, 8}) {
        specimens::Lane& lane = *scene.emplace_back(scene->lanes).value();
        soil(&lane, sizeof lane);
        lane.id = id;
        scene.resize_for_overwrite(lane.points, id - 6U).value();
        for (specimens::Point& point : scene.get(lane.points)) point.x = point.y = id;
    }
}

void print(const floe::Sample<Ego, Stamp>& ego) {
    std::cout << +ego->level << ' ' << ego->time << ' ' << ego->speed << ' ' << ego->steer << ' '
              << static_cast<int>(ego->gear) << ' ' << ego->frame.c_str() << ' ' << ego->ranges[1]
              << ' ' << ego->hidden.get() << ' ' << ego.header().time;
    for (const Wheel& wheel : ego->wheels) std::cout << ' ' << wheel.slip << '/' << wheel.locked;
    std::cout << " got" << std::endl;
}

void print(const floe::Sample<specimens::Scene>& scene) {
    std::cout << scene.get(scene->frame);
    for (const specimens::Lane& lane : scene.get(scene->lanes)) {
        for (const specimens::Point& point : scene.get(lane.points))
            std::cout << ' ' << +lane.id << ':' << point.y;
    }
    for (const floe::String& label : scene.get(scene->labels)) std::cout << ' ' << scene.get(label);
    std::cout << " got" << std::endl;
}

/// Responds to `n` with the lists [0], [0, 1] and so on, `n` in all. To 0 it says nothing.
void serve(floe::Server<Stamp, int[]>& server) {
    while (const auto request = server.take()) {
        std::vector<int> list;
        for (std::uint32_t left = (*request)->time; left != 0; --left) {
            list.push_back(static_cast<int>(list.size()));
            server
                .respond(*request, list.data(), list.size(),
                         left == 1 ? floe::Then::finished : floe::Then::more)
                .value();
        }
    }
}

void wait_for_the_end() {
    std::cout << "ready" << std::endl;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
}

void listen_swapped(const floe::Participant& self) {
    floe::SampleType type = floe::sample_type<Ego, Stamp>();
    auto description = floe::Description::decode(type.payload.description).value();
    auto& fields = description.shapes.back().fields;
    std::swap(fields[2].name, fields[3].name);
    type.payload.description = description.encode().value();
    const auto in = self.untyped_subscriber("ego", type, floe::keep_latest(1)).value();
    wait_for_the_end();
}

void use_encoding(const floe::Participant& self, const std::vector<std::string>& words) {
    // With the longest names, so that the type is as large as it can be.
    struct Wordy {
        std::byte bytes[250];
    };
    floe::SampleType type = floe::sample_type<std::byte[], Wordy>();
    floe::Description header{
        {{floe::Kind::unsigned_integer, 1}, {floe::Kind::structure, sizeof(Wordy)}}};
    for (std::size_t at = 0; at < sizeof(Wordy); ++at) {
        header.shapes[1].fields.push_back({std::string(250, 'a') + std::to_string(at), at, 0});
    }
    type.header.description = header.encode().value();
    header.shapes.push_back(header.shapes[0]);
    type.payload.description = header.encode().value();

    std::vector<floe::UntypedPublisher> publishers;
    std::vector<floe::UntypedSubscriber> subscribers;
    for (int left = std::stoi(words.at(2)); left != 0; --left) {
        std::string schema = std::to_string(left);
        schema.resize(std::max<std::size_t>(schema.size(), std::stoul(words.at(3))));
        if (!words[1].empty()) type.encoding = {words[1], "", "", schema};
        if (words[0] == "expect") {
            subscribers.push_back(self.untyped_subscriber("t", type, floe::keep_latest(1)).value());
            continue;
        }
        auto& out = publishers.emplace_back(self.untyped_publisher("t", type).value());
        out.wait_for_subscribers(floe::forever).value();
        if (words[0] == "send") out.publish(out.loan(1).value()).value();
    }
    wait_for_the_end();
}

}  // namespace

int main(int argc, char** argv) {
    const auto self = floe::Participant::join("typed").value();
    if (argc > 2) return use_encoding(self, {argv + 1, argv + argc}), 0;
    if (argc > 1) return listen_swapped(self), 0;

    floe::PublisherOptions kept;
    kept.history = 1;
    auto egos = self.publisher<Ego, Stamp>("ego", kept).value();
    egos.publish_with([](Ego& ego, Stamp& stamp) { fill(ego, stamp); }).value();
    auto scenes = self.publisher<specimens::Scene>("scene", kept).value();
    scenes.publish_with(1000, [](auto& loan) { fill(loan); }).value();
    auto points = self.publisher<specimens::Wheel[]>("points", kept).value();
    points
        .publish_with(40'000,
                      [](auto& loan) {
                          std::memset(loan.data(), 0xee, loan.size_bytes());
                          for (specimens::Wheel& wheel : loan)
                              wheel.slip = 0.5F, wheel.locked = true;
                      })
        .value();
    auto maybes = self.publisher<std::optional<int>[]>("maybes", kept).value();
    auto maybe = maybes.loan(2).value();
    maybe[0] = 7;
    std::memset(static_cast<void*>(&maybe[1]), 0xee, sizeof(int));  // It stays empty.
    maybes.publish(std::move(maybe)).value();
    kept.encoding = {"protobuf", "car.Plan", "protobuf", std::string(100'000, '\x1b')};
    auto plans = self.publisher<std::byte[]>("plan", kept).value();
    plans.publish(plans.loan(0).value()).value();

    const auto all = self.subscriber<All>("all", floe::keep_latest(1)).value();
    const auto number = self.subscriber<long>("number", floe::keep_latest(1)).value();
    const auto matrix =
        self.subscriber<std::array<std::array<float, 2>, 3>>("matrix", floe::keep_latest(1))
            .value();

    auto egos_in = self.subscriber<Ego, Stamp>("in/ego", floe::lossless(8)).value();
    auto scenes_in = self.subscriber<specimens::Scene>("in/scene", floe::lossless(8)).value();
    auto server = self.server<Stamp, int[]>("count").value();
    auto listener = self.listener().value();
    listener.attach(egos_in, [&] { egos_in.drain([](const auto& one) { print(one); }).value(); })
        .value();
    listener
        .attach(scenes_in, [&] { scenes_in.drain([](const auto& one) { print(one); }).value(); })
        .value();
    listener.attach(server, [&] { serve(server); }).value();
    wait_for_the_end();
}
