#pragma once

#include "mcap/blocks.hpp"

namespace tools::recording::mcap {

/// What a file holds, apart from the messages themselves.
struct Catalog {
    std::map<std::uint16_t, Channel> channels;
    std::map<std::uint16_t, std::uint64_t> counts;  ///< Of messages, by channel.
    /// By name. Where a key comes again, its last value counts.
    std::map<std::string, Metadata> metadata;
    std::string library;  ///< That wrote it.
    std::uint64_t start_time = 0;
    std::uint64_t end_time = 0;
    /// Whether no block starts before the one before it has ended.
    bool is_in_order = true;
    /// Whether some chunk is known to have messages later than it says.
    bool has_wrong_times = false;
    /// Where its summary starts and ends, if that has a sound index of the chunks.
    std::optional<std::pair<std::uint64_t, std::uint64_t>> index;
};

/// From the summary where that will do, and otherwise from the whole file, whose damage it then
/// reports. Of the metadata records it keeps only those whose names start with `prefix`. No block
/// may have more than `most` bytes. Throws if it is no MCAP file.
Catalog read_catalog(const File& file, std::string_view prefix, std::uint64_t most,
                     const DamageReport& report);

}  // namespace tools::recording::mcap
