#pragma once

// Takes the place of the library's header, so that a few samples go round the ring.

#include "base/numbers.hpp"
#include "floe/options.hpp"

#define FLOE_OFFSET(Struct, field, offset) static_assert(true)
#define FLOE_SIZE(Struct, bytes) static_assert(true)

namespace floe::detail {

inline constexpr u32 least_ring_depth = 4;
inline constexpr u32 ring_slack = 1;
inline constexpr u32 wait_set_words = 1;

}  // namespace floe::detail
