#pragma once

#include <array>
#include <cstdint>

#include "floe/config.hpp"

namespace floe::detail {

/// A field of `Limits`, under the name that files and messages give it.
struct LimitKey {
    const char* name;
    std::uint32_t Limits::*field;
    std::uint32_t max;
};

inline constexpr std::array<LimitKey, 6> limit_keys{{
    {"participants", &Limits::participants, Limits::max_entries},
    {"publishers", &Limits::publishers, Limits::max_entries},
    {"subscribers", &Limits::subscribers, Limits::max_entries},
    {"publishers_per_topic", &Limits::publishers_per_topic, Limits::max_per_topic},
    {"subscribers_per_topic", &Limits::subscribers_per_topic, Limits::max_per_topic},
    {"registry_mib", &Limits::registry_mib, Limits::max_registry_mib},
}};

static_assert(sizeof(Limits) == limit_keys.size() * sizeof(std::uint32_t), "list every limit");

}  // namespace floe::detail
