#pragma once

// The object `floe.<domain>.locks`, which only the `posix` back end has. Without file locks, the
// join lock and the life locks are robust mutexes. All zeros is a valid start, so its creator may
// die anywhere.

#include <cstdint>

#include "format/system.hpp"

namespace floe::detail {

///     0         64       72    128
///     +---------+--------+-----+
///     |  mutex  | holder |     |
///     +---------+--------+-----+
struct LifeLock {
    SharedMutex mutex;  ///< A thread of the participant holds it for as long as that lives.
    /// Its process id, under a number that tells one process's participants apart. By the holder.
    /// Whoever finds that it has gone stores 0.
    Atomic<u64> holder;
};
FLOE_OFFSET(LifeLock, mutex, 0);
FLOE_OFFSET(LifeLock, holder, 64);
FLOE_SIZE(LifeLock, 128);

///     0      +-----------------------------------------------+
///            | abi, pid_namespace, the choice of a join lock |
///     24     | join_lock_holder, knocking, lives_created     |
///     320    +-----------------------------------------------+
///            | join_locks, of which one is in use            |
///     65856  +-----------------------------------------------+
///            | lives, one for each participant slot          |
///            +-----------------------------------------------+
struct LockPage {
    static constexpr u32 candidates = 1024;
    static constexpr u32 slots = 4096;

    /// What decides the layout of a mutex, as eight bytes of text. By the first to come.
    Atomic<u64> abi;
    Atomic<u64> pid_namespace;  ///< In which its ids hold. By the first to come.
    /// A mutex cannot be created atomically. So each who finds no join lock raises this, and
    /// creates a candidate of its own.
    Atomic<u32> candidates_taken;
    Atomic<u32> join_lock;                  ///< 1 + the index of its candidate. By the first done.
    Atomic<std::int32_t> join_lock_holder;  ///< A process id, or 0. By that process.
    /// The same for those who are trying the lock, or have it and are not in `join_lock_holder`.
    Atomic<std::int32_t> knocking[61];
    Atomic<u32> lives_created;  ///< How many of `lives` have a mutex. By the join lock's holder.
    SharedMutex join_locks[candidates];
    LifeLock lives[slots];
};
FLOE_OFFSET(LockPage, abi, 0);
FLOE_OFFSET(LockPage, pid_namespace, 8);
FLOE_OFFSET(LockPage, candidates_taken, 16);
FLOE_OFFSET(LockPage, join_lock, 20);
FLOE_OFFSET(LockPage, join_lock_holder, 24);
FLOE_OFFSET(LockPage, knocking, 28);
FLOE_OFFSET(LockPage, lives_created, 272);
FLOE_OFFSET(LockPage, join_locks, 320);
FLOE_OFFSET(LockPage, lives, 65856);
FLOE_SIZE(LockPage, 590144);

}  // namespace floe::detail
