#pragma once

// Ways around the faults of musl's priority-inheriting mutexes. They use two words of a mutex,
// which have kept their place and meaning since musl 1.1.22 added such mutexes.

#include <pthread.h>

#include "platform/clock.hpp"

// musl has no macro of its own.
#if defined(__linux__) && !defined(__GLIBC__)
#define FLOE_MUSL
#endif

namespace floe::detail::musl {

/// Locks a robust one, waiting until `deadline`. Returns an `errno` value.
///
/// musl's own calls may take the mutex of a dead owner while the kernel hands it to a waiter, so
/// that two hold it. And if a thread has to wait for its first one, they do not tell the kernel of
/// that thread's mutexes, so that its death leaves them locked for good.
int lock_robust(pthread_mutex_t& mutex, Deadline deadline) noexcept;

/// In a forked child: unlocks one that the forking thread held. musl lists it with this thread, and
/// would walk that list for ever if it were only initialised again.
void unlock_inherited(pthread_mutex_t& mutex) noexcept;

}  // namespace floe::detail::musl
