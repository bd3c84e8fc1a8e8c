#include "platform/doorbell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace floe::detail {

Result<void> Doorbell::create() noexcept {
    return {};
}

void Doorbell::destroy() noexcept {}

void Doorbell::wake() noexcept {
    syscall(SYS_futex, &rings_, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

void Doorbell::sleep(u32 seen, Deadline deadline) noexcept {
    // This call takes the kernel's own timespec, whatever size libc's time_t has.
    const timespec time = to_timespec(deadline);
    const long until[] = {static_cast<long>(time.tv_sec), time.tv_nsec};
    const long status =
        syscall(SYS_futex, &rings_, FUTEX_WAIT_BITSET, seen, deadline == never ? nullptr : until,
                nullptr, FUTEX_BITSET_MATCH_ANY);
    if (status != 0 && errno != EAGAIN && errno != ETIMEDOUT && errno != EINTR) nap(deadline);
}

}  // namespace floe::detail
