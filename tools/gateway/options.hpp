#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <floe/discovery.hpp>

namespace gateway {

using Clock = std::chrono::steady_clock;
using Globs = std::vector<std::string>;

inline bool names(const Globs& globs, const std::string& topic) {
    return floe::matches_any(globs, topic);
}

struct NetworkOptions {
    std::uint32_t dds_domain = 0;
    std::string interface;
    std::vector<std::string> peers;
    /// How long another gateway may be silent before it counts as gone.
    Clock::duration timeout = std::chrono::seconds(10);
};

/// The command line.
struct Options {
    Globs send;
    Globs receive;
    Globs lossless;
    Globs replay;
    std::string domain;
    std::string segment;
    std::string name;
    std::string state;
    bool json = false;
    NetworkOptions network;
};

}  // namespace gateway
