#pragma once

#include <pthread.h>

#include "platform/clock.hpp"

namespace floe::detail {

/// Locks a priority-inheriting mutex, waiting until `deadline`. Returns an `errno` value.
int lock_until(pthread_mutex_t& mutex, Deadline deadline) noexcept;

/// A mutex within one process whose holder runs at the priority of the highest thread that waits
/// for it. So a thread of middle priority cannot keep a high one waiting behind a low one.
class InheritingMutex {
public:
    InheritingMutex() noexcept { initialise(); }
    InheritingMutex(const InheritingMutex&) = delete;
    InheritingMutex& operator=(const InheritingMutex&) = delete;
    ~InheritingMutex() { pthread_mutex_destroy(&mutex_); }

    void lock() noexcept { pthread_mutex_lock(&mutex_); }
    bool try_lock() noexcept { return pthread_mutex_trylock(&mutex_) == 0; }
    bool try_lock_until(Deadline deadline) noexcept { return lock_until(mutex_, deadline) == 0; }
    void unlock() noexcept { pthread_mutex_unlock(&mutex_); }

    /// In a forked child: frees one that the forking thread held.
    void renew_in_child() noexcept;

private:
    void initialise() noexcept;

    pthread_mutex_t mutex_{};
};

/// The library's usual mutex. Its holder neither runs the application's code nor closes a handle.
class Mutex {
public:
    void lock() noexcept;
    bool try_lock() noexcept;
    bool try_lock_until(Deadline deadline) noexcept;
    void unlock() noexcept;

    /// Whether this thread holds one, or is about to. If the application's code finds that true, it
    /// is in a signal handler that has interrupted floe.
    static bool any_held() noexcept;
    /// As for an `InheritingMutex`. The child then counts as holding none.
    void renew_in_child() noexcept;

private:
    InheritingMutex mutex_;
};

}  // namespace floe::detail
