// A typed floe program that knows nothing of gateways. It answers each line on its input with one
// line of JSON.
//
//     application publish   TYPE TOPIC HISTORY SENDER [never_block]
//     application subscribe TYPE TOPIC HISTORY

#include <poll.h>

#include <array>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <floe/floe.hpp>

#include "types.hpp"

namespace {

using namespace std::chrono_literals;
using Arguments = std::vector<std::string>;
using cargo::Label;

bool has_input() {
    pollfd input{0, POLLIN, 0};
    return poll(&input, 1, 0) != 0;
}

/// Empty slices, small ones, and those on either side of one frame and of several.
std::size_t slice_length(std::uint64_t index) {
    constexpr std::array<std::size_t, 8> lengths = {0,      1, 15'357,  15'358,
                                                    15'359, 3, 250'000, 30'718};
    return lengths[index % lengths.size()];
}

template <class T>
std::size_t length(std::uint64_t index) {
    if constexpr (std::is_array_v<T>) {
        return slice_length(index);
    } else {
        return sizeof(T) / sizeof(std::uint64_t);
    }
}

/// A prime step, so that damage to any piece of a large sample shows, at a small cost.
std::size_t step(std::size_t words) {
    return words < 1000 ? 1 : 61;
}

template <class T>
floe::Result<void> publish_one(floe::Publisher<T, Label>& publisher, const Label& label) {
    const std::size_t words = length<T>(label.index);
    auto loan = [&] {
        if constexpr (std::is_array_v<T>) {
            return publisher.loan(words);
        } else {
            return publisher.loan();
        }
    }();
    if (!loan) return loan.error();
    loan->header() = label;
    auto* out = reinterpret_cast<std::uint64_t*>(loan->data());
    for (std::size_t left = words; left != 0; left -= std::min(left, step(words))) {
        out[left - 1] = cargo::word(label, left - 1);
    }
    return publisher.publish(std::move(*loan));
}

// "send N" waits for as long as it takes. "try N" stops at the first failure. "stream" sends until
// the next line comes. "crowd N" opens the topics "crowd/0" and on, and waits for their
// subscribers.
template <class T>
void publish(const floe::Participant& participant, const Arguments& arguments) {
    floe::PublisherOptions options;
    options.history = static_cast<std::uint32_t>(std::stoul(arguments.at(4)));
    options.never_block = arguments.size() > 6;
    auto publisher = participant.publisher<T, Label>(arguments[3], options).value();
    Label label{std::stoul(arguments.at(5)), 0};
    std::vector<floe::Publisher<int>> crowd;
    for (std::string line; std::getline(std::cin, line);) {
        std::string command;
        std::uint64_t count = 0;
        std::istringstream(line) >> command >> count;
        if (command == "withdraw") publisher.withdraw();
        if (command == "offer") publisher.offer();
        for (; command == "crowd" && count != 0; --count) {
            const std::string topic = "crowd/" + std::to_string(crowd.size());
            crowd.push_back(participant.publisher<int>(topic).value());
            crowd.back().wait_for_subscribers(floe::forever).value();
        }
        const char* failure = "";
        const std::uint64_t end = label.index + count;
        while (command == "stream" ? !has_input() : label.index < end) {
            const auto published = publish_one(publisher, label);
            if (published) {
                ++label.index;
            } else if (command == "try" || published.error().code() != floe::Errc::timed_out) {
                failure = to_string(published.error().code());
                break;
            }
        }
        std::cout << R"({"sent": )" << label.index << R"(, "failure": ")" << failure
                  << R"(", "subscribers": )" << publisher.subscriber_count() << "}" << std::endl;
    }
}

template <class T>
bool is_intact(const floe::Sample<T, Label>& sample) {
    const std::size_t words = length<T>(sample.header().index);
    if (sample.size() * sizeof(*sample.data()) != words * sizeof(std::uint64_t)) return false;
    const auto* in = reinterpret_cast<const std::uint64_t*>(sample.data());
    for (std::size_t left = words; left != 0; left -= std::min(left, step(words))) {
        if (in[left - 1] != cargo::word(sample.header(), left - 1)) return false;
    }
    return true;
}

// It reports each sender's samples as runs [first, end), in the order in which they came. Between
// "pause" and "resume" it takes nothing.
template <class T>
void subscribe(const floe::Participant& participant, const Arguments& arguments) {
    floe::SubscriberOptions options;
    options.history = static_cast<std::uint32_t>(std::stoul(arguments.at(4)));
    const std::uint32_t depth = length<T>(6) < 1000 ? 1024 : 2;
    auto subscriber =
        participant.subscriber<T, Label>(arguments[3], floe::lossless(depth), options).value();
    std::map<std::uint64_t, std::vector<std::array<std::uint64_t, 2>>> runs;
    std::uint64_t damaged = 0;
    std::uint64_t errors = 0;
    bool paused = false;
    const auto take_some = [&](floe::Timeout timeout) {
        for (std::uint32_t left = 2 * depth; left != 0; --left, timeout = 0s) {
            const auto sample = subscriber.take(timeout);
            if (!sample && sample.error().code() != floe::Errc::timed_out) ++errors;
            if (!sample) return;
            if (!is_intact(*sample)) ++damaged;
            const Label label = sample->header();
            auto& own = runs[label.sender];
            if (own.empty() || own.back()[1] != label.index)
                own.push_back({label.index, label.index});
            ++own.back()[1];
        }
    };
    for (std::string line;;) {
        while (!paused && !has_input()) take_some(10ms);
        if (!std::getline(std::cin, line)) return;
        paused = line == "pause" || (paused && line != "resume");
        if (!paused) take_some(0s);
        std::cout << R"({"publishers": )" << subscriber.publisher_count() << R"(, "damaged": )"
                  << damaged << R"(, "errors": )" << errors << R"(, "runs": [)";
        const char* comma = "";
        for (const auto& [sender, own] : runs) {
            for (const auto& [first, end] : own) {
                std::cout << std::exchange(comma, ", ") << '[' << sender << ", " << first << ", "
                          << end << ']';
            }
        }
        std::cout << "]}" << std::endl;
    }
}

template <class T>
void act(const Arguments& arguments) {
    const auto participant = floe::Participant::join("application").value();
    (arguments[1] == "publish" ? publish<T> : subscribe<T>)(participant, arguments);
}

}  // namespace

int main(int argc, char** argv) {
    // Unbuffered, or `has_input` would miss a line that has been read ahead.
    std::setvbuf(stdin, nullptr, _IONBF, 0);
    const Arguments arguments(argv, argv + argc);
    const std::map<std::string, void (*)(const Arguments&)> types = {
        {"small", act<cargo::Small>},
        {"other", act<cargo::Other>},
        {"large", act<cargo::Large>},
        {"slice", act<std::uint64_t[]>}};
    types.at(arguments.at(2))(arguments);
}
