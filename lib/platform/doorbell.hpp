#pragma once

// Sleeping at a `Doorbell`, and waking. A waker changes nothing that another waker relies on, so it
// may stop or die anywhere.
//
// To wait for a condition: read `wakeups_of`, test the condition, then `wait` with what was read.

#include "floe/result.hpp"
#include "format/system.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

/// Once, on zeroed memory, before anyone else can reach it.
Result<void> create(Doorbell& bell) noexcept;
/// Harmless if it was never made. One in shared memory also ends with its object.
void destroy(Doorbell& bell) noexcept;

namespace backend {

/// Ends a `sleep` at the bell's own `wakeups`.
void wake(Doorbell& bell) noexcept;
/// Sleeps unless `word` has changed from `seen`. `word` is the bell's `wakeups`, or a group's.
void sleep(Doorbell& bell, Atomic<u32>& word, u32 seen, u32 mask, Deadline deadline) noexcept;

/// Whether several threads can sleep at one word.
extern const bool has_groups;
/// Ends each `sleep` at `word` whose mask shares a bit with this one.
void wake_group(Atomic<u32>& word, u32 mask) noexcept;

}  // namespace backend

inline u32 wakeups_of(const Doorbell& bell) noexcept {
    return bell.wakeups.load(acquire);  // Pairs with `count_wakeup`.
}

/// The first half of waking. It returns the bell's `sleeping`, which says what else is needed.
inline u32 count_wakeup(Doorbell& bell) noexcept {
    // Both pair with `wait`: either it sees this wake-up, or this sees it asleep.
    bell.wakeups.fetch_add(1, seq_cst);
    return bell.sleeping.load(seq_cst);
}

/// For a bell whose owner never sleeps in a group. It makes a system call only if that sleeps. Safe
/// in a signal handler.
inline void wake(Doorbell& bell) noexcept {
    if (count_wakeup(bell) != Doorbell::awake) backend::wake(bell);
}

/// A wake-up that a stray write to the bell cannot silence: for ending a wait for good.
inline void rouse(Doorbell& bell) noexcept {
    count_wakeup(bell);
    backend::wake(bell);
}

/// Returns after a wake-up since `seen`, at the deadline, or early for no reason.
inline void wait(Doorbell& bell, u32 seen, Deadline deadline) noexcept {
    bell.sleeping.store(Doorbell::asleep, seq_cst);
    if (bell.wakeups.load(seq_cst) == seen) backend::sleep(bell, bell.wakeups, seen, ~0U, deadline);
    bell.sleeping.store(Doorbell::awake, relaxed);
}

}  // namespace floe::detail
