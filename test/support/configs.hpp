#pragma once

// Configurations as text, which a failed comparison shows.

#include "base/text.hpp"
#include "config/limit_keys.hpp"

namespace floe::test {

/// Such as "logs (lazy): 2 x 32; camera: 1 x 64, 3 x 256".
inline std::string text_of(const std::vector<SegmentConfig>& segments) {
    using detail::concat;
    std::string text;
    for (const SegmentConfig& segment : segments) {
        text +=
            concat(text.empty() ? "" : "; ", segment.name,
                   segment.commit == Commit::lazy ? " (lazy)" : "", segment.lock ? " (locked)" : "",
                   segment.writer.empty() ? "" : " from " + segment.writer,
                   segment.reader.empty() ? "" : " to " + segment.reader);
        for (const PoolConfig& pool : segment.pools) {
            text +=
                concat(&pool == &segment.pools.front() ? ": " : ", ", pool.count, " x ", pool.size);
        }
    }
    return text;
}

inline std::string text_of(const Config& config) {
    std::string text =
        detail::concat("group ", config.group, ", heartbeat ", config.heartbeat.count());
    for (const detail::LimitKey& key : detail::limit_keys) {
        text += detail::concat(", ", key.name, " ", config.limits.*key.field);
    }
    return text + "; " + text_of(config.segments);
}

}  // namespace floe::test
