#include "platform/robust_mutex.hpp"

#include <cerrno>

#include "platform/musl.hpp"
#include "platform/mutex.hpp"

namespace floe::detail {

int initialise_robust(pthread_mutex_t& mutex) noexcept {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    int status = pthread_mutex_init(&mutex, &attributes);
    // QNX remembers a mutex whose creator died.
    if (status == EBUSY && pthread_mutex_destroy(&mutex) == 0) {
        status = pthread_mutex_init(&mutex, &attributes);
    }
    pthread_mutexattr_destroy(&attributes);
    return status;
}

RobustMutex::Outcome RobustMutex::try_lock() noexcept {
    return lock(Deadline());
}

RobustMutex::Outcome RobustMutex::lock(Deadline deadline) noexcept {
#ifdef FLOE_MUSL
    return interpret(musl::lock_robust(mutex_, deadline));
#else
    return interpret(lock_until(mutex_, deadline));
#endif
}

void RobustMutex::unlock() noexcept {
    pthread_mutex_unlock(&mutex_);
}

RobustMutex::Outcome RobustMutex::interpret(int status) noexcept {
    switch (status) {
        case 0: return Outcome::locked;
        case EOWNERDEAD: pthread_mutex_consistent(&mutex_); return Outcome::owner_died;
        case EBUSY:
        case EDEADLK:
        case ETIMEDOUT: return Outcome::busy;
        default: return Outcome::broken;
    }
}

}  // namespace floe::detail
