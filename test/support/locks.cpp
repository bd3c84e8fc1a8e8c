#include "support/locks.hpp"

#include <pthread.h>

namespace {
thread_local std::size_t locks = 0;
bool ignores_its_clock = false;
}  // namespace

std::size_t floe::test::locks_taken() {
    return locks;
}

void floe::test::make_clocklock_ignore_its_clock() {
    ignores_its_clock = true;
}

// The linker's --wrap sends every call of the program's own objects here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
int __real_pthread_mutex_lock(pthread_mutex_t* mutex);

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
    ++locks;
    return __real_pthread_mutex_lock(mutex);
}

#ifdef __GLIBC__
int __real_pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* until);

int __wrap_pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* until) {
    return __real_pthread_mutex_clocklock(mutex, ignores_its_clock ? CLOCK_REALTIME : clock, until);
}
#endif
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
