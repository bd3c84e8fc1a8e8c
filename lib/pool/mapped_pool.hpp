#pragma once

#include <vector>

#include "platform/mutex.hpp"
#include "pool/pool.hpp"

namespace floe::detail {

/// A pool with its bodies. If it shrinks, each extent is mapped when this process first needs it,
/// and unmapped once it is cold. So it takes address space only for what has memory, and leaves
/// `mlockall` no cold extent to fill. Thread-safe.
class MappedPool : public Pool {
public:
    using Extent = std::atomic<std::byte*>;

    explicit MappedPool(Pool::Parts parts);
    ~MappedPool();

    /// Where each extent is mapped, or null. Whoever has claimed or pinned one of its chunks may
    /// use what it loaded there, if the load was `seq_cst` and came after it had learnt of that use
    /// of the chunk.
    const Extent* extents() const noexcept { return extents_.data(); }

    /// That chunk's extent. Null if it cannot be mapped, and `errno` says why.
    std::byte* extent_of(u32 index) const noexcept {
        if (const int reason = reach(index)) {
            errno = reason;
            return nullptr;
        }
        const u32 extent = geometry().extent_of(index);
        std::byte* mapped = extents_[extent].load(std::memory_order_seq_cst);
        return mapped != nullptr ? mapped : map(extent);
    }

    bool is_mapped(u32 index) const noexcept {
        return has(index) && extents_[geometry().extent_of(index)].load(relaxed) != nullptr;
    }

    /// Unmaps the extents that are cold. It costs two loads unless something has changed.
    void unmap_cold() const noexcept;

private:
    std::byte* map(u32 extent) const noexcept;
    void unmap(u32 extent, std::byte* start) const noexcept;
    u64 length_of(u32 extent) const noexcept;
    bool is_cold(u32 extent) const noexcept;

    mutable Mutex mutex_;  ///< For changing `extents_`.
    mutable std::vector<Extent> extents_;
    /// The record's `returns` when no mapped extent was cold.
    mutable std::atomic<u64> returns_seen_{0};
};

}  // namespace floe::detail
