#pragma once

#include <pthread.h>

#include <cerrno>
#include <ctime>
#include <mutex>

namespace floe::iox {

/// A mutex whose holder runs at the priority of the highest thread that waits for it.
class Mutex {
public:
    Mutex() noexcept {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
        pthread_mutex_init(&mutex_, &attributes);
        pthread_mutexattr_destroy(&attributes);
    }
    Mutex(const Mutex&) = delete;
    Mutex& operator=(const Mutex&) = delete;
    ~Mutex() { pthread_mutex_destroy(&mutex_); }

    void lock() noexcept { pthread_mutex_lock(&mutex_); }
    bool try_lock() noexcept { return pthread_mutex_trylock(&mutex_) == 0; }
    void unlock() noexcept { pthread_mutex_unlock(&mutex_); }

    /// Lends this thread's priority to the holder until that unlocks. The lock is timed so that a
    /// user's ThreadSanitizer sees no lock order in it.
    void await_unlock() noexcept {
        int status = ETIMEDOUT;
        while (status == ETIMEDOUT) {
            const timespec until{std::time(nullptr) + 60, 0};
            status = pthread_mutex_timedlock(&mutex_, &until);
        }
        if (status == 0) unlock();
    }

private:
    pthread_mutex_t mutex_{};
};

using Lock = std::unique_lock<Mutex>;

}  // namespace floe::iox
