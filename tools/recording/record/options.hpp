#pragma once

#include <optional>
#include <string>

#include <floe/topic.hpp>

#include "mcap/compression.hpp"
#include "stop.hpp"

namespace tools::recording {

/// The command line of floe-record.
struct RecordOptions {
    floe::TopicFilter filter;
    std::string domain;
    std::string output;
    bool force = false;
    bool lossless = false;
    bool wait = false;
    bool json = false;
    mcap::Compression compression = mcap::Compression::none;
    std::uint64_t buffer = 256 << 20;  ///< In bytes, like the next.
    std::optional<std::uint64_t> split_size;
    std::optional<Clock::duration> split_time;
    std::optional<Clock::duration> duration;
    std::optional<Clock::duration> ring;
    std::vector<std::string> triggers;

    bool numbers_files() const { return split_size || split_time || ring; }
    std::uint64_t largest_sample() const { return buffer / 4; }
};

}  // namespace tools::recording
