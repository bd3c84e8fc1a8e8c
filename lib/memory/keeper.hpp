#pragma once

#include <vector>

#include "memory/mending.hpp"
#include "registry/segments.hpp"

namespace floe::detail {

/// Gives idle memory back to the system. Any participant that may write a pool may be its keeper:
/// one that sees no round begin for a while starts the next. How long each chunk has been idle is
/// in its header, so a new keeper loses no time. Thread-safe.
class Keeper {
public:
    /// A chunk that has been idle for this long is given back in the next round, so within 10 s.
    static constexpr u32 patience_ms = 9000;
    /// One that has been idle for this long is in no publisher's cycle, or a very slow one's.
    static constexpr u32 unused_ms = 1000;

    Keeper(const Registration& registration, Segments& segments);

    /// Does what is due, for a few milliseconds at most. Returns when it wants the next call.
    Deadline work() noexcept;

private:
    /// What it knows of one pool.
    struct Watch {
        u32 rounds = 0;    ///< The record's.
        Deadline since{};  ///< When that last changed. None before the first look.
        bool is_keeper = false;
        std::optional<u32> next{};  ///< The chunk at which the present round goes on.
        u32 elapsed_ms = 0;         ///< From the last round to the present one.
        bool is_aged = false;       ///< Whether the stretch at `next` has had that time added.
    };

    void start_if_due(Segment& segment, u32 number, Watch& watch, Deadline now) noexcept;
    void go_on(const Pool& pool, Watch& watch, Deadline until) noexcept;
    void end_starvation(u64 room) const noexcept;

    const Registration& registration_;
    Segments& segments_;
    Mutex mutex_;
    Deadline due_{};
    std::vector<Watch> watches_;  ///< By `PoolRecord`.
};

}  // namespace floe::detail
