#include "platform/mutex.hpp"

#include <cerrno>
#include <csignal>
#include <optional>

#include "platform/musl.hpp"

namespace floe::detail {
namespace {

/// Raised before each lock and lowered after each unlock, so that a signal handler never misses
/// one.
thread_local volatile std::sig_atomic_t mutexes_held = 0;

void count_mutex(int change) noexcept {
    mutexes_held = mutexes_held + change;
}

/// Waits by the monotonic clock. Nothing if this system cannot, for a priority-inheriting mutex.
std::optional<int> lock_by_monotonic_clock([[maybe_unused]] pthread_mutex_t& mutex,
                                           [[maybe_unused]] Deadline deadline) noexcept {
#if defined(__QNX__)  // The first releases of SDP 7.1 lack the standard call.
    const timespec until = to_timespec(deadline);
    return pthread_mutex_timedlock_monotonic(&mutex, &until);
#elif __GLIBC__ == 2 && __GLIBC_MINOR__ >= 30
    const timespec until = to_timespec(deadline);
    const int status = pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &until);
    // It takes glibc 2.35 and Linux 5.14. Older ones refuse, or else read the time as the wall
    // clock's, and so give up at once.
    if (status == EINVAL || (status == ETIMEDOUT && !has_passed(deadline))) return std::nullopt;
    return status;
#else
    return std::nullopt;
#endif
}

int lock_by_wall_clock(pthread_mutex_t& mutex, Deadline deadline) noexcept {
    int status = ETIMEDOUT;
    while (status == ETIMEDOUT && !has_passed(deadline)) {
        const timespec until = to_wall_clock(deadline);
        status = pthread_mutex_timedlock(&mutex, &until);
    }
    return status;
}

}  // namespace

// Only a thread that waits in the kernel lends its priority, so this never polls.
int lock_until(pthread_mutex_t& mutex, Deadline deadline) noexcept {
    if (const int status = pthread_mutex_trylock(&mutex); status != EBUSY) return status;
    if (has_passed(deadline)) return ETIMEDOUT;
    const auto timed = lock_by_monotonic_clock(mutex, deadline);
    const int status = timed ? *timed : lock_by_wall_clock(mutex, deadline);
    if (status != 0 && status != EOWNERDEAD && status != ETIMEDOUT) nap(deadline);
    return status;
}

// It names the parent's thread as its owner, so this one could not unlock it.
void InheritingMutex::renew_in_child() noexcept {
#ifdef FLOE_MUSL
    musl::unlock_inherited(mutex_);
#endif
    initialise();
}

void InheritingMutex::initialise() noexcept {
    mutex_ = pthread_mutex_t{};
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&mutex_, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void Mutex::lock() noexcept {
    count_mutex(1);
    mutex_.lock();
}

bool Mutex::try_lock() noexcept {
    count_mutex(1);
    if (mutex_.try_lock()) return true;
    count_mutex(-1);
    return false;
}

bool Mutex::try_lock_until(Deadline deadline) noexcept {
    count_mutex(1);
    if (mutex_.try_lock_until(deadline)) return true;
    count_mutex(-1);
    return false;
}

void Mutex::unlock() noexcept {
    mutex_.unlock();
    count_mutex(-1);
}

bool Mutex::any_held() noexcept {
    return mutexes_held != 0;
}

void Mutex::renew_in_child() noexcept {
    mutex_.renew_in_child();
    mutexes_held = 0;
}

}  // namespace floe::detail
