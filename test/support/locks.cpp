#include "support/locks.hpp"

#include <pthread.h>

namespace {
thread_local std::size_t locks = 0;
}  // namespace

std::size_t floe::test::locks_taken() {
    return locks;
}

// The linker's --wrap sends every call of the program's own objects here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
int __real_pthread_mutex_lock(pthread_mutex_t* mutex);

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
    ++locks;
    return __real_pthread_mutex_lock(mutex);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
