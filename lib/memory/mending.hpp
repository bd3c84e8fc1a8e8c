#pragma once

#include "reclaim/slabs.hpp"
#include "registry/registration.hpp"

namespace floe::detail {

/// What this participant marks a slab with while it changes its memory.
inline Stamp tender_stamp(const Registration& registration) noexcept {
    return Stamp::tended(registration.slot(), registration.generation());
}

/// What `mend` has found in a pool.
struct Mended {
    bool has_changed = false;
    u32 returns = 0;            ///< The record's, from before the look.
    std::optional<u32> tender;  ///< The slot of a live participant that is tending a slab.
};

/// Frees the memory that no chunk of a pool accounts for: that of slabs whose tender has died, of a
/// grower that has, and of cold slabs that `mlockall` has filled.
Mended mend(const Registration& registration, const Pool& pool) noexcept;

}  // namespace floe::detail
