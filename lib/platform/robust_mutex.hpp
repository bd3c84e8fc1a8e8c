#pragma once

#include <pthread.h>

#include "format/system.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

/// Makes it the kind of mutex that `RobustMutex` holds. Returns an `errno` value.
int initialise_robust(pthread_mutex_t& mutex) noexcept;

/// Works a `SharedMutex`, which inherits priority and outlives the death of its owner.
class RobustMutex {
public:
    enum class Outcome { locked, owner_died, busy, broken };

    explicit RobustMutex(SharedMutex& shared) noexcept
        : mutex_(*static_cast<pthread_mutex_t*>(static_cast<void*>(shared.storage))) {
        static_assert(sizeof mutex_ <= sizeof shared.storage);
    }

    /// Once, before anyone else can reach it. Returns an `errno` value.
    int create() noexcept { return initialise_robust(mutex_); }

    /// After `locked` or `owner_died` the caller holds it.
    Outcome try_lock() noexcept;
    Outcome lock(Deadline deadline) noexcept;
    void unlock() noexcept;

private:
    Outcome interpret(int status) noexcept;

    pthread_mutex_t& mutex_;
};

inline bool holds(RobustMutex::Outcome outcome) noexcept {
    return outcome == RobustMutex::Outcome::locked || outcome == RobustMutex::Outcome::owner_died;
}

}  // namespace floe::detail
