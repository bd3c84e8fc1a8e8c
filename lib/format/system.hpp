#pragma once

// The two shared objects that the operating system takes part in. lib/platform works them.

#include <cstddef>

#include "base/atomic.hpp"
#include "format/dimensions.hpp"

namespace floe::detail {

/// Where one thread sleeps until any other, in any process, wakes it.
///
///     0         4          8                   64
///     +---------+----------+-------------------+
///     | wakeups | sleeping |     semaphore     |
///     +---------+----------+-------------------+
struct alignas(64) Doorbell {
    static constexpr u32 awake = 0;
    static constexpr u32 asleep = 1;
    /// Plus the index of a channel: asleep at that channel's `group_bell`.
    static constexpr u32 asleep_in_group = 2;

    Atomic<u32> wakeups;                 ///< Every waker raises it. On `linux` it is the futex.
    Atomic<u32> sleeping;                ///< One of the three values above. By the sleeper.
    alignas(8) std::byte semaphore[56];  ///< On `posix`, a `sem_t`. By libc.
};
FLOE_OFFSET(Doorbell, wakeups, 0);
FLOE_OFFSET(Doorbell, sleeping, 4);
FLOE_OFFSET(Doorbell, semaphore, 8);
FLOE_SIZE(Doorbell, 64);

/// Room for a robust, priority-inheriting `pthread_mutex_t`.
struct alignas(64) SharedMutex {
    std::byte storage[64];  ///< By libc and the kernel.
};
FLOE_OFFSET(SharedMutex, storage, 0);
FLOE_SIZE(SharedMutex, 64);

}  // namespace floe::detail
