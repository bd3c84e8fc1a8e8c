#include "platform/doorbell.hpp"

#include <semaphore.h>

#include <cerrno>

namespace floe::detail {
namespace {

sem_t* semaphore_of(Doorbell& bell) noexcept {
    static_assert(sizeof(sem_t) <= sizeof bell.semaphore);
    return static_cast<sem_t*>(static_cast<void*>(bell.semaphore));
}

/// Returns an `errno` value.
int initialise(sem_t* semaphore) noexcept {
    return sem_init(semaphore, 1, 0) == 0 ? 0 : errno;
}

/// As `sem_timedwait`. It may time out early.
int wait_until(sem_t* semaphore, Deadline deadline) noexcept {
#if defined(__QNX__)  // The first releases of SDP 7.1 lack the standard call.
    const timespec until = to_timespec(deadline);
    return sem_timedwait_monotonic(semaphore, &until);
#elif __GLIBC__ == 2 && __GLIBC_MINOR__ >= 30
    const timespec until = to_timespec(deadline);
    return sem_clockwait(semaphore, CLOCK_MONOTONIC, &until);
#else
    const timespec until = to_wall_clock(deadline);
    return sem_timedwait(semaphore, &until);
#endif
}

}  // namespace

// On QNX a semaphore is a kernel object, which may run out, and which outlives its creator.
Result<void> create(Doorbell& bell) noexcept {
    sem_t* semaphore = semaphore_of(bell);
    int reason = initialise(semaphore);
    if (reason == EBUSY && sem_destroy(semaphore) == 0) reason = initialise(semaphore);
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

void destroy(Doorbell& bell) noexcept {
    sem_destroy(semaphore_of(bell));
}

namespace backend {

// A semaphore cannot choose whom it wakes, so each thread sleeps at its own.
const bool has_groups = false;

void wake_group(Atomic<u32>& /*word*/, u32 /*mask*/) noexcept {}

void wake(Doorbell& bell) noexcept {
    sem_post(semaphore_of(bell));
}

void sleep(Doorbell& bell, Atomic<u32>& /*word*/, u32 /*seen*/, u32 /*mask*/,
           Deadline deadline) noexcept {
    sem_t* semaphore = semaphore_of(bell);
    if (wait_until(semaphore, deadline) != 0 && errno != ETIMEDOUT && errno != EINTR) nap(deadline);
    // Several may have posted. The caller looks at its condition after this, so none is lost.
    constexpr int most = 64;
    for (int i = 0; i < most && sem_trywait(semaphore) == 0;) ++i;
}

}  // namespace backend
}  // namespace floe::detail
