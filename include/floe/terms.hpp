#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace floe {

/// What a publisher offers, or a subscriber requests, for a layer with matching rules of its own,
/// such as ROS 2. A subscriber with terms meets only the publishers of its group that offer each
/// level that it requests. It does not notice the others. A subscriber with none meets all.
///
/// Publishers that both have terms may share a topic though their types differ.
struct Terms {
    static constexpr std::size_t max_group_length = 1024;  ///< In bytes.
    static constexpr std::size_t max_levels = 16;

    std::string group{};  ///< Any bytes. Empty for no terms, which have no levels either.
    /// Compared place by place, and more is stronger. One that is left out at the end is 0.
    std::vector<std::uint64_t> levels{};
};

}  // namespace floe
