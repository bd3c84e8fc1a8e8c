#include "registry/death_watch.hpp"

#include "platform/exit_bell.hpp"
#include "registry/heartbeat_watch.hpp"

namespace floe::detail {
namespace {

[[gnu::always_inline]] inline bool is_unreported(const HeartbeatEntry& entry) noexcept {
    return entry.tenancy.load().is_open() && entry.thread.load(relaxed) == 0;
}

}  // namespace

Deadline DeathWatch::look() noexcept {
    const Registry& registry = registration_.registry();
    // A system that does not report this thread's death reports nobody's.
    if (is_unreported(registry.heartbeat(registration_.slot()))) return never;
    u32 dying = 0;
    bool needs_poller = false;
    for (u32 slot = 0, count = registry.participant_count(); slot < count; ++slot) {
        const HeartbeatEntry& entry = registry.heartbeat(slot);
        if (is_suspect(entry) && !cleaner_.check(slot)) ++dying;
        needs_poller = needs_poller || is_unreported(entry);
    }
    const Deadline again = follow_up(dying);
    // Whoever wakes takes over, so a poller that is stopped is replaced within one heartbeat.
    polls_ = needs_poller && !(polls_ && was_relieved());
    if (polls_) return std::min(again, poll());
    resign();
    return again;
}

// The life lock drops only once the kernel has freed the process's memory, which takes longer the
// more it had. So the pauses grow.
Deadline DeathWatch::follow_up(u32 dying) noexcept {
    const bool is_new = dying > std::exchange(dying_, dying);
    if (dying == 0) return never;
    const Deadline now = Clock::now();
    if (is_new) dying_since_ = now;
    return now + std::chrono::microseconds(100) + (now - dying_since_) / 8;
}

bool DeathWatch::was_relieved() const noexcept {
    const Registry& registry = registration_.registry();
    const u32 slot = registry.header().poller.load(relaxed) - 1;
    if (slot == registration_.slot() || slot >= registry.participant_count()) return false;
    const HeartbeatEntry& entry = registry.heartbeat(slot);
    return entry.tenancy.load().is_open() && !is_unreported(entry) && !is_suspect(entry);
}

Deadline DeathWatch::poll() const noexcept {
    const Registry& registry = registration_.registry();
    registry.header().poller.store(registration_.slot() + 1, relaxed);
    u32 asked = 0;
    for (u32 slot = 0, count = registry.participant_count(); slot < count; ++slot) {
        if (is_unreported(registry.heartbeat(slot)) && !cleaner_.check(slot)) ++asked;
    }
    // Each question takes a few microseconds, so with hundreds it has to ask less often.
    return deadline_after(std::max<u32>(asked / 8, 4) * std::chrono::milliseconds(1));
}

bool DeathWatch::resign() const noexcept {
    Atomic<u32>& poller = registration_.registry().header().poller;
    u32 own = registration_.slot() + 1;
    return poller.load(relaxed) == own && poller.compare_exchange_strong(own, 0, relaxed);
}

void DeathWatch::hand_over() const noexcept {
    if (resign()) ExitBell::wake_any(registration_.registry().header().exit_bell);
}

}  // namespace floe::detail
