#pragma once

#include <atomic>
#include <csignal>

#include "base/numbers.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

/// Rises in the child at every `fork`.
extern std::atomic<u32> fork_count;

/// Tells an object whether it is a copy that a forked child inherited.
class ForkGuard {
public:
    ForkGuard() noexcept;
    bool inherited() const noexcept { return forks_ != fork_count.load(std::memory_order_relaxed); }

private:
    u32 forks_;
};

/// While it lives, no thread can fork, nor make another of these.
class ForksHeld {
public:
    ForksHeld() noexcept;
    ForksHeld(const ForksHeld&) = delete;
    ForksHeld& operator=(const ForksHeld&) = delete;
    ~ForksHeld();
};

/// What `use` returns under `ForksHeld`, or false if that cannot be had by `deadline`.
bool with_forks_held(Deadline deadline, bool (*use)()) noexcept;

/// Blocks every signal on this thread while it lives.
class SignalsBlocked {
public:
    SignalsBlocked() noexcept;
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked();

private:
    sigset_t before_{};
};

/// A number that no other call, in any process, is likely to give. Never 0, and not secret.
u64 unique_number() noexcept;

}  // namespace floe::detail
