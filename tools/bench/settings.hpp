#pragma once

#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "fail.hpp"

namespace bench {

/// One measurement, given on the command line as `MEASURE [NAME=NUMBER]...`.
struct Settings {
    std::string measure;
    std::size_t bytes = 64;         ///< Of each message. The counter is its first eight.
    bool whole = false;             ///< Whether all bytes are written and read. 64 always are.
    bool sleeping = false;          ///< Whether a reader sleeps instead of polling.
    bool lossless = false;          ///< Whether a full queue holds the writer back.
    bool zero_copy = false;         ///< For a DDS: data-sharing, or shared memory instead of UDP.
    bool on_floe = false;           ///< For Cyclone: whether floe must be what carries its data.
    bool tcp = false;               ///< For a socket.
    std::uint32_t depth = 8;        ///< Of the queue.
    std::uint32_t subscribers = 1;  ///< For `publish` and `fan-out`.
    std::uint32_t sources = 1;      ///< For `wait`.
    std::uint32_t history = 0;      ///< Messages that a writer keeps for a later reader.
    std::uint32_t others = 0;       ///< Further participants in the domain.
    std::uint32_t topics = 0;       ///< Of each of those, or else of the measure.
    std::uint32_t member = 0;       ///< Which of those this process is.
    std::uint32_t chunks = 0;       ///< For `full-pool` and `cliff`.
    std::uint32_t rate = 30;        ///< Messages a second, for `camera` and `paced`.
    std::uint32_t leader_cpu = 0;
    std::uint32_t follower_cpu = 1;
    std::chrono::milliseconds length{200};  ///< Of the timed part.
    std::chrono::seconds limit{20};         ///< After this long the measurement counts as hung.

    std::chrono::nanoseconds period() const {
        return std::chrono::nanoseconds(std::chrono::seconds(1)) / rate;
    }
};

inline void apply(Settings& settings, std::string_view argument) {
    const std::size_t equals = argument.find('=');
    const std::string_view name = argument.substr(0, equals);
    const std::string_view text = argument.substr(equals + 1);
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
        fail("expected NAME=NUMBER, got " + std::string(argument));
    }

    if (name == "bytes" && number >= sizeof(std::uint64_t)) {
        settings.bytes = number;
    } else if (name == "whole") {
        settings.whole = number != 0;
    } else if (name == "sleeping") {
        settings.sleeping = number != 0;
    } else if (name == "lossless") {
        settings.lossless = number != 0;
    } else if (name == "zero_copy") {
        settings.zero_copy = number != 0;
    } else if (name == "on_floe") {
        settings.on_floe = number != 0;
    } else if (name == "tcp") {
        settings.tcp = number != 0;
    } else if (name == "depth" && number > 0) {
        settings.depth = number;
    } else if (name == "subscribers" && number > 0) {
        settings.subscribers = number;
    } else if (name == "sources" && number > 0) {
        settings.sources = number;
    } else if (name == "history") {
        settings.history = number;
    } else if (name == "others") {
        settings.others = number;
    } else if (name == "topics") {
        settings.topics = number;
    } else if (name == "member") {
        settings.member = number;
    } else if (name == "chunks") {
        settings.chunks = number;
    } else if (name == "rate" && number > 0 && number <= 1'000'000) {
        settings.rate = number;
    } else if (name == "leader_cpu") {
        settings.leader_cpu = number;
    } else if (name == "follower_cpu") {
        settings.follower_cpu = number;
    } else if (name == "length_ms" && number > 0) {
        settings.length = std::chrono::milliseconds(number);
    } else if (name == "limit_s" && number > 0) {
        settings.limit = std::chrono::seconds(number);
    } else {
        fail("unknown or out of range: " + std::string(argument));
    }
}

inline Settings parse_settings(int argc, char** argv) {
    if (argc < 2) fail("needs MEASURE [NAME=NUMBER]...; tools/bench/run.py is the way to run it");
    Settings settings;
    settings.measure = argv[1];
    for (int index = 2; index < argc; ++index) apply(settings, argv[index]);
    return settings;
}

}  // namespace bench
