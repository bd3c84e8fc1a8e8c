#pragma once

#include "memory/mending.hpp"
#include "reclaim/eviction.hpp"
#include "registry/segments.hpp"

namespace floe::detail {

/// Makes room in a full /dev/shm at once, from the pools that shrink and that this process may
/// write. What it frees is anyone's, so the caller tries again and may need more.
class Relief {
public:
    /// Whether idle chunks are taken even from a pool that has lately had to evict from others.
    /// They are in a publisher's cycle, and two pools could rob each other at every loan.
    enum class Manner { sparing, ruthless };

    /// For something that needs `bytes`. If that is a pool, it is `own`, and all pools of its size
    /// in its segment are left alone.
    Relief(const Registration& registration, Segments& segments, u64 bytes,
           const Segment* own = nullptr, u64 own_size = 0) noexcept;

    /// Runs `mend` on every pool.
    Mended mend() const noexcept;
    /// Whether all idle and evictable memory would do. If not, none should be lost in vain.
    bool could_help() const noexcept;

    /// Gives idle slabs back, those first that have been idle for longest. False if it found none.
    bool take_idle(Manner manner) const noexcept;

    /// The sample that `evict` would start with.
    Victim victim(Loss worst) const noexcept;
    /// Evicts the heaviest backlogs, and gives their slabs back. False if it found none.
    bool evict(Loss worst) const noexcept;

    /// All of these in turn, for a caller that has no pool to evict from.
    bool make_room() const noexcept;

private:
    const Pool* find(Segment& segment, u32 number) const noexcept;
    template <class Visit>
    bool any_pool(Visit visit) const;
    u64 cool(u32 least_idle_ms, Manner manner, u64 enough) const noexcept;

    const Registration& registration_;
    const Tables& tables_;
    Segments& segments_;
    const Segment* own_;
    u64 own_size_;
    u64 missing_;
};

}  // namespace floe::detail
