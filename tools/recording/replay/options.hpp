#pragma once

#include <optional>
#include <string>
#include <vector>

#include <floe/topic.hpp>

#include "stop.hpp"

namespace tools::recording {

/// The command line of floe-replay.
struct ReplayOptions {
    std::vector<std::string> paths;
    std::string domain;
    std::string segment;
    floe::TopicFilter filter;
    std::vector<std::string> renamings;
    std::vector<std::string> settings;
    std::vector<std::string> header_settings;
    std::optional<double> rate = 1;  ///< None: as fast as lossless subscribers take them.
    std::optional<Clock::duration> start;
    std::optional<Clock::duration> duration;
    std::uint64_t buffer = 256 << 20;  ///< In bytes.
    bool loop = false;
    bool waits_for_subscribers = false;
    bool info = false;
    bool check = false;
    bool json = false;
};

}  // namespace tools::recording
