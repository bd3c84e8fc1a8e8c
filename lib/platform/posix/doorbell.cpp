#include "platform/doorbell.hpp"

#include <semaphore.h>

#include <cerrno>

namespace floe::detail {
namespace {

/// Returns an `errno` value.
int initialise(sem_t* bell) noexcept {
    return sem_init(bell, 1, 0) == 0 ? 0 : errno;
}

/// As `sem_timedwait`. It may time out early.
int wait_until(sem_t* bell, Deadline deadline) noexcept {
#if defined(__QNX__)  // The first releases of SDP 7.1 lack the standard call.
    const timespec until = to_timespec(deadline);
    return sem_timedwait_monotonic(bell, &until);
#elif __GLIBC__ == 2 && __GLIBC_MINOR__ >= 30
    const timespec until = to_timespec(deadline);
    return sem_clockwait(bell, CLOCK_MONOTONIC, &until);
#else
    const timespec until = to_wall_clock(deadline);
    return sem_timedwait(bell, &until);
#endif
}

}  // namespace

// On QNX a semaphore is a kernel object, which may run out, and which outlives its creator.
Result<void> Doorbell::create() noexcept {
    static_assert(sizeof(sem_t) <= sizeof semaphore_);
    auto* bell = static_cast<sem_t*>(semaphore());
    int reason = initialise(bell);
    if (reason == EBUSY && sem_destroy(bell) == 0) reason = initialise(bell);
    if (reason == 0) return {};
    if (reason == EAGAIN || reason == ENOSPC || reason == ENOMEM) {
        return Error(Errc::limit_reached,
                     "cannot make a semaphore, since the system has no more; close endpoints or "
                     "programs, or give it more memory",
                     nullptr);
    }
    return Error(Errc::system_error,
                 "cannot make a semaphore for processes to share (errno {0}); run floe-selftest "
                 "to see what this system lacks",
                 nullptr, {static_cast<u64>(reason)});
}

void Doorbell::destroy() noexcept {
    sem_destroy(static_cast<sem_t*>(semaphore()));
}

void Doorbell::wake() noexcept {
    sem_post(static_cast<sem_t*>(semaphore()));
}

void Doorbell::sleep(u32 /*seen*/, Deadline deadline) noexcept {
    auto* bell = static_cast<sem_t*>(semaphore());
    if (wait_until(bell, deadline) != 0 && errno != ETIMEDOUT && errno != EINTR) nap(deadline);
    // Several may have rung. The caller looks at its condition after this, so none is lost.
    constexpr int most = 64;
    for (int i = 0; i < most && sem_trywait(bell) == 0;) ++i;
}

}  // namespace floe::detail
