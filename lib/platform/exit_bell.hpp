#pragma once

// Where a heartbeat thread sleeps. On `linux` all those of a domain sleep at one futex, the
// registry's `exit_bell`, and the kernel wakes one of them when another dies. That is a hint, which
// comes a moment before the dead process's life lock drops.

#include <memory>

#include "floe/result.hpp"
#include "format/system.hpp"
#include "platform/clock.hpp"

namespace floe::detail {

class ExitBell {
public:
    /// For the participant in `slot`. `thread` is its `HeartbeatEntry`'s.
    static Result<std::unique_ptr<ExitBell>> open(Atomic<u32>& exit_bell, Atomic<u32>& thread,
                                                  u32 slot);

    /// Wakes one of the domain's heartbeat threads, as a death would.
    static void wake_any(Atomic<u32>& exit_bell) noexcept;

    ExitBell() = default;
    ExitBell(const ExitBell&) = delete;
    ExitBell& operator=(const ExitBell&) = delete;
    virtual ~ExitBell() = default;

    /// Between these two calls on a thread, its death is reported. In between it must lock no
    /// robust mutex, and so run none of the application's code. Either may be repeated.
    virtual void arm() noexcept = 0;
    virtual void disarm() noexcept = 0;

    /// It may return early.
    virtual void wait(Deadline deadline) noexcept = 0;
    /// It may miss a `wait` that is just beginning, so repeat it until that thread has answered.
    /// Safe in a signal handler.
    virtual void wake() noexcept = 0;
};

}  // namespace floe::detail
