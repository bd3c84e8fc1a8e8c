#pragma once

// Takes the place of the library's header, so that the checker sees every atomic operation.

#include <atomic>
#include <cstdint>

#include "base/fence.hpp"
#include "model/checker.hpp"

namespace floe::detail {

inline constexpr std::memory_order relaxed = std::memory_order_relaxed;
inline constexpr std::memory_order acquire = std::memory_order_acquire;
inline constexpr std::memory_order release = std::memory_order_release;
inline constexpr std::memory_order acq_rel = std::memory_order_acq_rel;
inline constexpr std::memory_order seq_cst = std::memory_order_seq_cst;

template <class T>
class Atomic {
public:
    using Order = std::memory_order;

    T load(Order order) const { return static_cast<T>(cell.load(order)); }
    void store(T value, Order order) { cell.store(value, order); }
    T exchange(T value, Order order) { return static_cast<T>(cell.exchange(value, order)); }
    T fetch_add(T value, Order order) { return static_cast<T>(cell.fetch_add(value, order)); }
    T fetch_or(T value, Order order) { return static_cast<T>(cell.fetch_or(value, order)); }
    bool compare_exchange_strong(T& expected, T value, Order order) {
        std::uint64_t wide = expected;
        const bool swapped = cell.compare_exchange(wide, value, order);
        expected = static_cast<T>(wide);
        return swapped;
    }
    bool compare_exchange_weak(T& expected, T value, Order order) {
        return compare_exchange_strong(expected, value, order);
    }

    model::Cell cell;
};

inline void fence(Fence purpose) noexcept {
    if (model::sabotage.fence != purpose) model::thread_fence(order_of(purpose));
}

}  // namespace floe::detail
