#pragma once

// Giving a slab's memory back, and taking it again.
//
// The stamp of a slab's first chunk speaks for the slab. Whoever swaps it for its own `tended` may
// change the slab's memory, and nobody else may until that participant has gone.
//
//     To cool: tend it, claim its other chunks as `cold`, punch it out, and make the first `cold`.
//     To warm: tend it, commit it, and free its other chunks and then the first.
//
// So a slab has memory while any chunk is neither `tended` nor `cold`, and is not in use while none
// is. That is all that a survivor needs to know if the tender dies.

#include <bitset>

#include "reclaim/sweep.hpp"

namespace floe::detail {

/// Gives memory to cold slabs, or else to new ones, for about `wanted` chunks. Some of those come
/// in `fresh`, and the rest are left free. Returns an `errno` value, which is 0 at the pool's
/// count.
int warm(const Pool& pool, Stamp tender, u32 wanted, FreeChunks& fresh) noexcept;

/// Takes over a slab that was `seen` cold, or tended by one who has gone. It ends cold with its
/// pages punched out, or in circulation.
void settle(const Pool& pool, Stamp tender, u32 first, Stamp seen) noexcept;

/// Some whole slabs of a pool that shrinks, as one look has found them.
class Stretch {
public:
    static constexpr u32 length = Geometry::most_slab_chunks;

    /// `first` must be a multiple of `length`. With `skips_fresh`, a chunk that was used since the
    /// keeper last came by counts as busy without a look, which spares its channel a survey.
    Stretch(const Tables& tables, const Pool& pool, u32 first, Scope scope,
            bool skips_fresh = false) noexcept;

    /// Adds that time to the idle chunks, and starts it anew for the others.
    void age(u32 elapsed_ms) const noexcept;

    /// The bytes of the slabs whose every chunk is within reach, and has been idle that long.
    u64 idle_bytes(u32 least_ms) const noexcept;
    /// Cools such slabs until it has given back `enough` bytes, and returns how many it has.
    u64 cool(Stamp tender, u32 least_ms, u64 enough) const noexcept;

private:
    bool is_idle(u32 first, u32 least_ms) const noexcept;
    bool claim(u32 first, Stamp tender) const noexcept;

    const Pool& pool_;
    u32 first_;
    u32 end_;
    std::array<Stamp, length> seen_;
    std::bitset<length> within_reach_;
};

}  // namespace floe::detail
