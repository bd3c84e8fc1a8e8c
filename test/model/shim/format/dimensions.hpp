#pragma once

// Takes the place of the library's header, so that a few samples go round the ring.

#include "base/numbers.hpp"
#include "floe/options.hpp"

namespace floe::detail {

inline constexpr u32 ring_slots = 8;
inline constexpr u32 pin_slots = 1;
inline constexpr u32 wait_set_words = 1;
inline constexpr std::size_t text_bytes = 8;

}  // namespace floe::detail
