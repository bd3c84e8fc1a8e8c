// A mock gateway that sends one frame of each faulty kind on topic "in", between two good ones. It
// then stays until its input ends.

#include <poll.h>

#include <cstring>
#include <deque>
#include <functional>

#include "outbox.hpp"
#include "types.hpp"

namespace {

using namespace gateway;

constexpr std::uint64_t own_host = 77;
constexpr std::uint64_t own_run = 78;

Load good_load(std::uint64_t sequence, std::uint64_t index) {
    const cargo::Label label{9, index};
    cargo::Small payload{};
    for (std::size_t at = 0; at < std::size(payload.words); ++at)
        payload.words[at] = cargo::word(label, at);
    Load load;
    load.sources = {{1, 0, true}};
    load.sources[0].set_type(share(floe::sample_type<cargo::Small, cargo::Label>()));
    load.header_size = sizeof label;
    load.first = sequence;
    load.sizes = {sizeof payload};
    load.bytes.resize(sizeof label + sizeof payload);
    std::memcpy(load.bytes.data(), &label, sizeof label);
    std::memcpy(load.bytes.data() + sizeof label, &payload, sizeof payload);
    return load;
}

template <class Change>
void retype(Load& load, Change change) {
    floe::SampleType type = load.sources[0].type->sample;
    change(type);
    load.sources[0].set_type(share(type));
}

std::deque<Frame> script() {
    std::deque<Frame> frames;
    std::uint64_t number = 0;
    const auto add = [&](const std::string& topic, Kind kind, const Load& load) {
        const bool counts = topic == "in" && kind == Kind::data;
        if (topic.substr(0, 2) == "in" && !load.sources.empty()) {
            frames.push_back(
                {own_host, own_run, Kind::type, topic, 1, 0, 0, 0, nullptr, load.sources[0].type});
        }
        frames.push_back({own_host, own_run, kind, topic, 1, counts ? number++ : 0, 0, 0,
                          std::make_shared<Load>(load)});
    };
    add("in", Kind::data, good_load(0, 0));
    const std::vector<std::function<void(Load&)>> faults = {
        // wrong_size, twice.
        [](Load& load) { load.sizes = {63}, load.bytes.resize(16 + 63); },
        [](Load& load) { load.first = 2, load.sizes = {256}, load.bytes.resize(16 + 256); },
        // wrong_type, four times. The first claims the good type's digest for a longer header.
        [](Load& load) {
            FlowType forged = *load.sources[0].type;
            forged.sample.header = {"Long", load.header_size = 100'000, 8, 0};
            load.sources[0].set_type(std::make_shared<FlowType>(forged));
            load.first = 3, load.bytes.resize(100'000 + sizeof(cargo::Small));
        },
        [](Load& load) {
            load.sources[0].set_type(share(floe::sample_type<cargo::Other, cargo::Label>()));
        },
        [](Load& load) { retype(load, [](auto& type) { type.header.name = "Stranger"; }); },
        [](Load& load) { retype(load, [](auto& type) { type.payload.version = 2; }); },
        // malformed, nine samples.
        [](Load& load) { load.bytes.resize(sizeof(cargo::Label) + sizeof(cargo::Small) + 1); },
        [](Load& load) {
            load.sizes = {sizeof(cargo::Small), sizeof(cargo::Small)};
        },
        [](Load& load) { load.sizes = {~std::uint64_t{0}}; },
        [](Load& load) { load.offset = ~std::uint64_t{0}; },
        [](Load& load) {
            load.first = 3, load.offset = load.bytes.size() - 40, load.bytes.resize(40);
        },
        [](Load& load) { load.sources.clear(); },
        [](Load& load) { load.sources[0].history = 5000; },
        [](Load& load) { retype(load, [](auto& type) { type.payload.size = 0; }); },
    };
    for (const auto& spoil : faults) {
        Load load = good_load(1, 100);
        spoil(load);
        add("in", Kind::data, load);
    }
    add("secret\x1b[2J\xff", Kind::data, good_load(0, 100));
    add("in", static_cast<Kind>(99), good_load(3, 100));

    Load misaligned = good_load(0, 100);
    retype(misaligned, [](auto& type) { type.payload.alignment = 3; });
    add("in/misaligned", Kind::data, misaligned);
    Load garbled = good_load(0, 100);
    retype(garbled, [](auto& type) { type.payload.description.pop_back(); });
    add("in/garbled", Kind::data, garbled);
    Load huge = good_load(0, 100);
    huge.sizes[0] = std::uint64_t{1} << 39;
    retype(huge, [&](auto& type) { type.payload = {"Huge", huge.sizes[0], 8, 0}; });
    huge.offset = huge.sizes[0] - sizeof(cargo::Small);
    add("in/huge", Kind::data, huge);

    add("in", Kind::data, good_load(0, 0));  // A repeat.
    add("in", Kind::data, good_load(3, 1));
    return frames;
}

}  // namespace

int main() {
    const auto wake = floe::Trigger::create().value();
    NetworkOptions options;
    options.interface = "eth0";
    Network network(options, own_run, wake);
    Hello hello;
    hello.host = own_host;
    hello.run = own_run;
    hello.name = "faulty\x1b[31m";
    Hello older = hello;
    older.host = 79;
    older.name = "veteran";
    older.protocol = protocol_version - 1;

    std::optional<Outbox> outbox;
    std::deque<Frame> frames = script();
    bool is_answered = false;
    for (pollfd input{0, POLLIN, 0}; poll(&input, 1, 10) == 0;) {
        network.announce(hello);
        network.announce(older);
        while (const auto heard = network.take_hello()) {
            hello.hears = {heard->run};
            if (!outbox) outbox.emplace(network, heard->run, wake);
        }
        // An answer to a probe shows that nothing more will be lost to DDS discovery.
        while (network.take_frame()) is_answered = true;
        if (outbox && !is_answered && outbox->has_room()) {
            outbox->push({own_host, own_run, Kind::probe, "in", 1, 0, 0, 0, nullptr});
        }
        for (; is_answered && !frames.empty() && outbox->has_room(); frames.pop_front()) {
            outbox->push(frames.front());
        }
    }
}
