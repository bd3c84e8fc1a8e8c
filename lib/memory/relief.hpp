#pragma once

#include "memory/mending.hpp"
#include "reclaim/eviction.hpp"
#include "registry/segments.hpp"

namespace floe::detail {

/// Makes room in a full /dev/shm at once, from the pools that shrink and that this process may
/// write. What it frees is anyone's, so the caller tries again and may need more.
class Relief {
public:
    /// Which of the idle chunks that publishers cycle through are spared. Taking one costs its
    /// publisher page faults, and two could rob each other at every loan.
    enum class Spare {
        all,      ///< For a loan that would only lengthen a backlog.
        pressed,  ///< Those of other publishers, in pools that have lately had to take memory.
        none,
    };

    /// The loan that lacks memory. The pools of its size in its segment are left alone.
    struct Loan {
        const Segment* segment;
        u64 size;
        u32 channel;
    };

    /// For something that needs `bytes`.
    Relief(const Registration& registration, Segments& segments, u64 bytes,
           Loan loan = {nullptr, 0, ~0U}) noexcept;

    /// From now on it evicts only what this process has mapped.
    void aim_at_address_space() noexcept { wants_addresses_ = true; }

    /// Runs `mend` on every pool.
    Mended mend() const noexcept;
    /// Whether all idle and evictable memory would do. If not, none should be lost in vain.
    bool could_help() const noexcept;

    /// Gives idle slabs back, those first that have been idle for longest. False if it found none.
    bool take_idle(Spare spare) const noexcept;

    /// The sample that `evict` would start with.
    Victim victim(Loss worst) const noexcept;
    /// Evicts the heaviest backlogs, and gives their slabs back. False if it found none.
    bool evict(Loss worst) const noexcept;

    /// All of these in turn, for a caller that has no pool to evict from.
    bool make_room() const noexcept;

private:
    const MappedPool* find(Segment& segment, u32 number) const noexcept;
    template <class Visit>
    bool any_pool(Visit visit) const;
    u64 cool(u32 least_idle_ms, Spare spare, u64 enough) const noexcept;

    const Registration& registration_;
    const Tables& tables_;
    Segments& segments_;
    Loan loan_;
    u64 missing_;
    bool wants_addresses_ = false;
};

}  // namespace floe::detail
