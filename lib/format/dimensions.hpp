#pragma once

// The memory-model tests replace this header with smaller figures.

#include "base/numbers.hpp"
#include "floe/options.hpp"

namespace floe::detail {

/// Longer than any depth or history, so a slot that is still needed is never the next to be
/// written.
inline constexpr u32 ring_slots = 2 * max_depth;

inline constexpr u32 pin_slots = max_handles;

inline constexpr u32 wait_set_words = max_sources / 64;

inline constexpr std::size_t text_bytes = 512;

}  // namespace floe::detail
