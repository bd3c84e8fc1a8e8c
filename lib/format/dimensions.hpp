#pragma once

// The memory-model tests replace this header. There the figures are smaller, and an atomic has
// another size, so that no offset holds.

#include <cstddef>

#include "base/numbers.hpp"
#include "floe/options.hpp"

/// These two pin a shared struct down. A change to any of them needs a new `layout_version`.
#define FLOE_OFFSET(Struct, field, offset) static_assert(offsetof(Struct, field) == (offset))
#define FLOE_SIZE(Struct, bytes) static_assert(sizeof(Struct) == (bytes))

namespace floe::detail {

/// The depth of a ring of level 1. Each further level doubles it.
inline constexpr u32 least_ring_depth = 8;

/// The slots that a ring has beyond its depth. They give a `keep_latest` subscriber the time to
/// copy its oldest sample before a fast publisher comes round.
inline constexpr u32 ring_slack = 32;

inline constexpr u32 wait_set_words = max_sources / 64;

}  // namespace floe::detail
