#pragma once

// Everything the protocol knows about atomics. The memory-model tests replace this header, and so
// run the real code under a checker.

#include <atomic>
#include <cstdint>

#include "base/fence.hpp"

namespace floe::detail {

template <class T>
using Atomic = std::atomic<T>;

static_assert(Atomic<std::uint64_t>::is_always_lock_free,
              "an atomic with a hidden lock would not work between processes");

inline constexpr std::memory_order relaxed = std::memory_order_relaxed;
inline constexpr std::memory_order acquire = std::memory_order_acquire;
inline constexpr std::memory_order release = std::memory_order_release;
inline constexpr std::memory_order acq_rel = std::memory_order_acq_rel;
inline constexpr std::memory_order seq_cst = std::memory_order_seq_cst;

[[gnu::always_inline]] inline void fence(Fence purpose) noexcept {
    std::atomic_thread_fence(order_of(purpose));
}

}  // namespace floe::detail
