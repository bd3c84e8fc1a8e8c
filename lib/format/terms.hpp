#pragma once

// An endpoint's `Terms` as a block has them. No terms are no bytes.
//
//     0                                         8 * max_levels     the block's end
//     +-----------------------------------------+------------------+
//     | the levels, each a u64, and 0 if unused |    the group     |
//     +-----------------------------------------+------------------+

#include <cstring>
#include <string_view>

#include "base/numbers.hpp"
#include "floe/terms.hpp"

namespace floe::detail {

inline constexpr std::size_t levels_bytes = Terms::max_levels * sizeof(u64);

/// They must be within their limits.
inline std::string encode_terms(const Terms& terms) {
    if (terms.group.empty()) return {};
    std::string bytes(levels_bytes, '\0');
    if (!terms.levels.empty()) {
        std::memcpy(bytes.data(), terms.levels.data(), terms.levels.size() * sizeof(u64));
    }
    return bytes += terms.group;
}

/// Whether a publisher and a subscriber with these encoded terms meet. The bytes may be anything.
inline bool satisfies(std::string_view offered, std::string_view requested) noexcept {
    if (requested.empty()) return true;
    if (offered.size() < levels_bytes || requested.size() < levels_bytes ||
        offered.substr(levels_bytes) != requested.substr(levels_bytes)) {
        return false;
    }
    for (std::size_t at = 0; at < levels_bytes; at += sizeof(u64)) {
        u64 given = 0;
        u64 needed = 0;
        std::memcpy(&given, &offered[at], sizeof given);
        std::memcpy(&needed, &requested[at], sizeof needed);
        if (given < needed) return false;
    }
    return true;
}

}  // namespace floe::detail
