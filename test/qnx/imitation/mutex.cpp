// Only its owner can unlock a mutex of any kind, and a forked child is not the owner.

#include <unistd.h>

#include <cerrno>

#include "imitation.hpp"
#include "qnx.h"

namespace {

/// Kept, so that an unlock makes no system call.
[[gnu::tls_model("initial-exec")]] thread_local pid_t own_id = 0;

// This library starts before those that use it, so this is the child's first handler.
[[maybe_unused]] const int forgets_at_fork = pthread_atfork(nullptr, nullptr, [] { own_id = 0; });

}  // namespace

extern "C" int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
    if (own_id == 0) own_id = gettid();
    if (mutex->__data.__owner != own_id) return EPERM;
    return GLIBC(pthread_mutex_unlock)(mutex);
}

extern "C" int pthread_mutex_timedlock_monotonic(pthread_mutex_t* mutex, const timespec* until) {
    const timespec tick = floe::test::qnx::next_tick(*until);
    return pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, &tick);
}
