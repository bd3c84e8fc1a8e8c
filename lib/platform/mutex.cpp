#include "platform/mutex.hpp"

#include <cerrno>
#include <csignal>

namespace floe::detail {
namespace {

/// Raised before each lock and lowered after each unlock, so that a signal handler never misses
/// one.
thread_local volatile std::sig_atomic_t mutexes_held = 0;

void count_mutex(int change) noexcept {
    mutexes_held = mutexes_held + change;
}

}  // namespace

int lock_until(pthread_mutex_t& mutex, Deadline deadline) noexcept {
    int status = pthread_mutex_trylock(&mutex);
    if (status != EBUSY) return status;
    const timespec until = to_timespec(deadline);
#ifdef __QNX__  // The first releases of SDP 7.1 lack the standard call.
    status = pthread_mutex_timedlock_monotonic(&mutex, &until);
#else
    status = pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &until);
#endif
    if (status != EINVAL) return status;
    // Before Linux 5.14 such a mutex can be timed only by the wall clock, which may step.
    poll_until(deadline, [&] { return (status = pthread_mutex_trylock(&mutex)) != EBUSY; });
    return status;
}

InheritingMutex::InheritingMutex() noexcept {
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

void Mutex::forget_held() noexcept {
    mutexes_held = 0;
}

}  // namespace floe::detail
