#pragma once

#include <vector>

#include "floe/snapshot.hpp"
#include "platform/domain_locks.hpp"
#include "registry/registry.hpp"

namespace floe::detail {

/// Whether the participant's thread has died, or the clean-up after it has begun and not ended.
[[gnu::always_inline]] inline bool is_suspect(const HeartbeatEntry& entry) noexcept {
    const Tenancy tenancy = entry.tenancy.load();
    const bool has_lost_thread = entry.thread.load(relaxed) == HeartbeatEntry::thread_has_died;
    return tenancy.is_open() ? has_lost_thread : !tenancy.is_closed();
}

/// Times the heartbeats of a domain by this process's own clock. It only reads shared memory.
class HeartbeatWatch {
public:
    explicit HeartbeatWatch(const Registry& registry)
        : registry_(registry), readings_(registry.limits().participants) {}

    /// Reads every counter, and calls `late(slot)` for those that have missed a beat, have lost
    /// their thread, or whose clean-up is unfinished. True if one has come, gone, fallen silent or
    /// recovered.
    template <class Late>
    bool look(Late late) {
        bool news = false;
        const Deadline now = Clock::now();
        const std::chrono::microseconds period = registry_.domain_config().config.heartbeat;
        for (u32 slot = 0, count = registry_.participant_count(); slot < count; ++slot) {
            const HeartbeatEntry& entry = registry_.heartbeat(slot);
            const Tenancy tenancy = entry.tenancy.load();
            const u32 beats = entry.beats.load(relaxed);
            Reading& last = readings_[slot];
            const bool was_silent = last.silent;
            news = news || tenancy != last.tenancy;
            if (tenancy != last.tenancy || beats != last.beats) {
                last = {tenancy, now, now, beats, tenancy == last.tenancy, false};
            }
            last.silent = now - last.changed > missed_beats * period;
            news = news || (tenancy.is_open() && last.silent != was_silent);
            const bool missed = tenancy.is_open() && now - last.reported >= period / 2;
            if (missed) last.reported = now;
            if (missed || is_suspect(entry)) late(slot);
        }
        return news;
    }

    /// Whether the last `look` found the slot's counter standing still for several periods.
    bool is_silent(u32 slot) const noexcept {
        const Reading& last = readings_[slot];
        return last.silent && last.tenancy == registry_.heartbeat(slot).tenancy.load();
    }
    /// Whether the slot's counter has been seen to move.
    bool has_beaten(u32 slot) const noexcept { return readings_[slot].moved; }

    /// The state of a slot whose entry is open.
    Liveness judge(u32 slot, DomainLocks& locks) const noexcept {
        if (!locks.is_alive(slot)) return Liveness::dead;
        return is_silent(slot) ? Liveness::unresponsive : Liveness::alive;
    }

private:
    static constexpr int missed_beats = 4;

    struct Reading {
        Tenancy tenancy;
        Deadline changed;
        Deadline reported;
        u32 beats = 0;
        bool moved = false;
        bool silent = false;
    };

    const Registry& registry_;
    std::vector<Reading> readings_;
};

}  // namespace floe::detail
