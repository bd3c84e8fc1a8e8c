#pragma once

#include <cstddef>

#include "base/atomic.hpp"
#include "base/numbers.hpp"
#include "floe/result.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

/// Lets one thread sleep until any other, in any process, rings. A ringer changes nothing that
/// another ringer relies on, so it may stop or die anywhere.
///
/// To wait for a condition: `read`, test the condition, then `wait` with what was read.
class alignas(64) Doorbell {
public:
    /// Once, on zeroed memory, before anyone else can reach it.
    Result<void> create() noexcept;
    /// Harmless if it was never made. One in shared memory also ends with its object.
    void destroy() noexcept;

    /// For a new sleeper, in case the last one died asleep.
    void reset() noexcept { sleeping_.store(0, relaxed); }

    u32 read() const noexcept { return rings_.load(acquire); }  // Pairs with `ring`.

    /// Makes a system call only if the owner sleeps. Safe in a signal handler.
    void ring() noexcept {
        // Both pair with `wait`: either it sees this ring, or this sees it asleep.
        rings_.fetch_add(1, seq_cst);
        if (sleeping_.load(seq_cst) != 0) wake();
    }

    /// A ring that a stray write to the bell cannot silence: for ending a wait for good.
    void rouse() noexcept {
        rings_.fetch_add(1, seq_cst);
        wake();
    }

    /// Returns after a ring since `seen`, at the deadline, or early for no reason.
    void wait(u32 seen, Deadline deadline) noexcept {
        sleeping_.store(1, seq_cst);
        if (rings_.load(seq_cst) == seen) sleep(seen, deadline);
        sleeping_.store(0, relaxed);
    }

private:
    // The back end's part.
    void wake() noexcept;
    void sleep(u32 seen, Deadline deadline) noexcept;
    void* semaphore() noexcept { return semaphore_; }

    Atomic<u32> rings_;
    Atomic<u32> sleeping_;
    alignas(8) std::byte semaphore_[56];
};

}  // namespace floe::detail
