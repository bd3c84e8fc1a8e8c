// A car's programs, which know nothing of recordings. version-1.mcap holds what "send 3 0"
// publishes, so that and the types in namespace `car` may never change.
//
//     drive send COUNT PAUSE_MS   publishes an ego, a scene, a plan and an event in turn, and ends
//     drive listen | listen-new   prints those as they come, until its input ends
//     drive specimens             publishes one sample of each awkward type, and ends
//     drive brief COUNT           makes that many publishers, one after another, for one sample
//     each
//     drive topics COUNT          the same, each on a topic of its own, with no hurry

#include <algorithm>
#include <iostream>
#include <thread>

#include "../types/specimens.hpp"

namespace car {

enum class Gear : std::uint8_t { park, drive, reverse };

struct Wheel {
    float slip;
    bool locked;
};
FLOE_FIELDS(Wheel, slip, locked);

struct Ego {
    std::int32_t number;
    double speed;
    Gear gear;
    floe::FixedString<16> frame;
    floe::FixedVector<Wheel, 4> wheels;
};
FLOE_FIELDS(Ego, number, speed, gear, frame, wheels);

struct Stamp {
    std::uint8_t source;
    std::uint32_t time;
};
FLOE_FIELDS(Stamp, source, time);

struct Scene {
    floe::String name;
    floe::Vector<std::int16_t> ranges;
};
FLOE_FIELDS(Scene, name, ranges);

}  // namespace car

/// What has become of it a year later.
namespace later {

enum class Gear : std::uint32_t { neutral, reverse, drive, park };

struct Wheel {
    float grip;
    double slip;
};
FLOE_FIELDS(Wheel, grip, slip);

struct Ego {
    floe::String frame;
    floe::FixedVector<Wheel, 8> wheels;
    float speed;
    Gear gear;
    std::int8_t number;
};
FLOE_FIELDS(Ego, frame, wheels, speed, gear, number);

}  // namespace later

namespace {

void send(const floe::Participant& self, int count, std::chrono::milliseconds pause) {
    floe::PublisherOptions options;
    options.max_block = floe::forever;
    auto egos = self.publisher<car::Ego, car::Stamp>("ego", options).value();
    auto scenes = self.publisher<car::Scene>("scene", options).value();
    options.encoding = {"json", "car.Plan", "jsonschema", "{}"};
    auto plans = self.publisher<char[]>("plan", options).value();
    auto ticks = self.notifier("tick").value();
    for (int number = 0; number < count; ++number) {
        if (number != 0) std::this_thread::sleep_for(pause);
        auto ego = egos.loan().value();
        *ego = {number, number + 0.5, car::Gear::reverse, "base", {}};
        ego->wheels.push_back({0.25F, number % 2 != 0}).value();
        ego.header() = {7, static_cast<std::uint32_t>(number)};
        egos.publish(std::move(ego)).value();
        auto scene = scenes.loan(100).value();
        scene.assign(scene->name, "road").value();
        scene.assign(scene->ranges, {-1, static_cast<std::int16_t>(number)}).value();
        scenes.publish(std::move(scene)).value();
        const std::string plan = std::to_string(number);
        plans.publish(plan.data(), plan.size()).value();
        ticks.notify(static_cast<std::uint32_t>(number));
    }
}

void print(std::ostream& out, const floe::Sample<car::Ego, car::Stamp>& ego) {
    out << "ego " << ego->number << ' ' << ego->speed << ' ' << static_cast<int>(ego->gear) << ' '
        << ego->frame.c_str() << ' ' << +ego.header().source << '/' << ego.header().time;
    for (const car::Wheel& wheel : ego->wheels) out << ' ' << wheel.slip << '/' << wheel.locked;
}

void print(std::ostream& out, const floe::Sample<later::Ego>& ego) {
    out << "ego " << +ego->number << ' ' << ego->speed << ' ' << static_cast<int>(ego->gear) << ' '
        << ego.get(ego->frame);
    for (const later::Wheel& wheel : ego->wheels) out << ' ' << wheel.slip << '/' << wheel.grip;
}

void print(std::ostream& out, const floe::Sample<car::Scene>& scene) {
    out << "scene " << scene.get(scene->name);
    for (const std::int16_t range : scene.get(scene->ranges)) out << ' ' << range;
}

void print(std::ostream& out, const floe::Sample<char[]>& plan) {
    out << "plan " << std::string_view(plan.data(), plan.size());
}

/// Each line starts with the sample's timestamp and its original time. An event has neither.
template <class Ego, class Header>
void listen(const floe::Participant& self) {
    auto egos = self.subscriber<Ego, Header>("ego", floe::lossless(2)).value();
    auto scenes = self.subscriber<car::Scene>("scene", floe::lossless(2)).value();
    auto plans = self.subscriber<char[]>("plan", floe::lossless(2)).value();
    auto ticks = self.event_subscriber("tick").value();
    const auto show = [](const auto& sample) {
        std::cout << sample.timestamp().value().time_since_epoch().count() << ' '
                  << sample.original_time().value().time_since_epoch().count() << ' ';
        print(std::cout, sample);
        std::cout << std::endl;
    };
    const auto drain = [&] {
        egos.drain(show).value();
        scenes.drain(show).value();
        plans.drain(show).value();
        while (const auto tick = ticks.take()) std::cout << "0 0 tick " << tick->id << std::endl;
    };
    std::cout << "ready" << std::endl;
    {
        auto listener = self.listener().value();
        listener.attach(egos, drain).value();
        listener.attach(scenes, drain).value();
        listener.attach(plans, drain).value();
        listener.attach(ticks, drain).value();
        std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    }
    drain();
}

void send_specimens(const floe::Participant& self) {
    int number = 0;
    specimens::for_each([&](const floe::SampleType& type) {
        if (type.payload.size > 100'000) return;
        auto out = self.untyped_publisher("specimen/" + std::to_string(number++), type).value();
        auto loan = out.loan(static_cast<std::size_t>(type.payload.size)).value();
        std::fill(loan.begin(), loan.end(), std::byte{1});
        out.publish(std::move(loan)).value();
    });
    std::cout << number << std::endl;
}

void come_and_go(const floe::Participant& self, int count) {
    floe::PublisherOptions options;
    options.wait_for_backlog = floe::forever;
    for (int number = 0; number < count; ++number)
        self.publisher<int>("brief", options).value().publish(number).value();
}

/// Each waits until the one before has been taken, so that no test depends on who is faster.
void change_topics(const floe::Participant& self, int count) {
    for (int number = 0; number < count; ++number) {
        self.publisher<int>("topic/" + std::to_string(number)).value().publish(number).value();
        const auto has_unread = [](const floe::TopicInfo& one) {
            return one.subscribers.at(0).unread != 0;
        };
        for (bool waits = true; waits; std::this_thread::yield()) {
            const auto topics = self.snapshot().value().topics;
            waits = std::any_of(topics.begin(), topics.end(), has_unread);
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto self = floe::Participant::join("drive").value();
    const std::string& mode = words.at(0);
    if (mode == "send")
        send(self, std::stoi(words.at(1)), std::chrono::milliseconds(std::stoi(words.at(2))));
    if (mode == "listen") listen<car::Ego, car::Stamp>(self);
    if (mode == "listen-new") listen<later::Ego, void>(self);
    if (mode == "specimens") send_specimens(self);
    if (mode == "topics") change_topics(self, std::stoi(words.at(1)));
    if (mode == "brief") come_and_go(self, std::stoi(words.at(1)));
}
