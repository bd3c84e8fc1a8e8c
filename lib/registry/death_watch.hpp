#pragma once

#include "registry/cleanup.hpp"
#include "registry/registration.hpp"

namespace floe::detail {

/// A heartbeat thread's share in finding a death within milliseconds, where the `ExitBell` reports
/// deaths. It follows up each report. And one thread of the domain, the poller, asks every few
/// milliseconds after the participants whose death nobody would report: those with no thread.
class DeathWatch {
public:
    DeathWatch(const Registration& registration, const Cleaner& cleaner) noexcept
        : registration_(registration), cleaner_(cleaner) {}

    /// After each wake-up. It returns when to look again.
    Deadline look() noexcept;

    /// Once its thread has ended: lets another poll, if this did.
    void hand_over() const noexcept;

private:
    Deadline follow_up(u32 dying) noexcept;
    bool was_relieved() const noexcept;
    Deadline poll() const noexcept;
    bool resign() const noexcept;

    const Registration& registration_;
    const Cleaner& cleaner_;
    u32 dying_ = 0;  ///< Participants whose thread had died and whose life lock was still held.
    Deadline dying_since_;
    bool polls_ = false;
};

}  // namespace floe::detail
