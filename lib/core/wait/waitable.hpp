#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/participant/participant_core.hpp"
#include "protocol/readiness.hpp"
#include "protocol/wakeups.hpp"

namespace floe::detail {

class WaitSetCore;

/// Whom an attached source wakes. Empty when it is detached.
struct Outlet {
    SubscriptionEntry* wait_set = nullptr;
    Route route;
};

/// A source of a wait set. The set calls it with its own mutex held, on any thread, and perhaps
/// while the source's user is taking from it.
class Waitable {
public:
    Waitable() noexcept = default;
    Waitable(const Waitable&) = delete;
    Waitable& operator=(const Waitable&) = delete;

    /// Whether a take would give something new.
    virtual bool is_ready() noexcept = 0;
    /// None if every time that it is ready counts as an arrival.
    virtual std::optional<Arrivals> arrivals() noexcept { return std::nullopt; }
    /// Asks for a wake-up when it may have become ready, and returns when to look even without one.
    virtual Deadline arm() noexcept { return never; }
    /// The user is about to be told that it is ready.
    virtual void reported() noexcept {}
    /// False if it cannot wake that set.
    virtual bool connect(const Outlet& outlet) noexcept = 0;

    /// Whether a wake-up for another source may be meant for this one.
    virtual bool shares_route() const noexcept { return false; }
    /// Null for a source that is in no domain.
    virtual const ParticipantCore* participant() const noexcept { return nullptr; }

    /// Before anything that the calls above use is destroyed. It waits for every running callback
    /// of this source, but for the caller's own.
    void leave_wait_set() noexcept;
    /// If not, `leave_wait_set` has nothing to do.
    bool was_attached() const noexcept { return was_attached_.load(std::memory_order_relaxed); }

protected:
    virtual ~Waitable() = default;

private:
    friend class WaitSetCore;

    /// The sets that know this source. Several may attach and detach it at once, so it has a mutex
    /// of its own, which is taken before a set's.
    struct Ties {
        ForkGuard fork_guard;
        Mutex mutex;
        /// The last one that it was attached to, which knows whether it still is.
        std::shared_ptr<WaitSetCore> set;
        u32 place = 0;
        /// Those whose callback for it was still running when it moved on to another.
        std::vector<std::shared_ptr<WaitSetCore>> earlier;
        bool is_leaving = false;
    };

    /// In a forked child, a trigger or timer starts with none.
    Ties& ties() noexcept;

    Ties ties_;
    std::atomic<bool> was_attached_{false};
};

}  // namespace floe::detail
