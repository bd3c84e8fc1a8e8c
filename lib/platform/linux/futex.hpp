#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "base/atomic.hpp"
#include "base/numbers.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

/// Wakes up to `most` of those whose mask shares a bit with this one.
inline void futex_wake(Atomic<u32>& word, int most, u32 mask) noexcept {
    syscall(SYS_futex, &word, FUTEX_WAKE_BITSET, most, nullptr, nullptr, mask);
}

/// Sleeps unless `word` has changed from `seen`. It may return early.
inline void futex_wait(Atomic<u32>& word, u32 seen, u32 mask, Deadline deadline) noexcept {
    // This call takes the kernel's own timespec, whatever size libc's time_t has.
    const timespec time = to_timespec(deadline);
    const long until[] = {static_cast<long>(time.tv_sec), time.tv_nsec};
    const long status = syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, seen,
                                deadline == never ? nullptr : until, nullptr, mask);
    if (status != 0 && errno != EAGAIN && errno != ETIMEDOUT && errno != EINTR) nap(deadline);
}

}  // namespace floe::detail
