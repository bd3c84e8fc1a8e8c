#include "pool/mapped_pool.hpp"

#include <mutex>

namespace floe::detail {

MappedPool::MappedPool(Pool::Parts parts)
    : Pool(std::move(parts)), extents_(geometry().extent_of(geometry().count() - 1) + 1) {
    if (!geometry().shrinks()) extents_[0].store(object().data() + geometry().slab(0), relaxed);
}

MappedPool::~MappedPool() {
    for (u32 extent = 0; geometry().shrinks() && extent < extents_.size(); ++extent) {
        if (std::byte* start = extents_[extent].load(relaxed)) unmap(extent, start);
    }
}

u64 MappedPool::length_of(u32 extent) const noexcept {
    return geometry().length(geometry().extent_start(extent + 1)) -
           geometry().slab(geometry().extent_start(extent));
}

std::byte* MappedPool::map(u32 extent) const noexcept {
    const std::lock_guard lock(mutex_);
    if (std::byte* mapped = extents_[extent].load(relaxed)) return mapped;
    auto part =
        object().reserve(geometry().slab(geometry().extent_start(extent)), length_of(extent));
    if (!part || !object().expose(part.get(), length_of(extent))) return nullptr;
    extents_[extent].store(part.get(), seq_cst);
    returns_seen_.store(~u64{0}, relaxed);  // A subscriber may be late for a chunk that is cold.
    return part.release();
}

void MappedPool::unmap(u32 extent, std::byte* start) const noexcept {
    SharedObject::Unmap{static_cast<std::size_t>(length_of(extent))}(start);
}

bool MappedPool::is_cold(u32 extent) const noexcept {
    const Geometry& pool = geometry();
    const u32 end = std::min(pool.extent_start(extent + 1), record().issued.load(seq_cst));
    for (u32 first = pool.extent_start(extent); first < end; first += pool.slab_chunks()) {
        if (!has(first) || !Stamp(header(first).stamp.load(seq_cst)).is_cold()) return false;
    }
    return true;
}

void MappedPool::unmap_cold() const noexcept {
    const u32 returns = record().returns.load(acquire);  // Pairs with `cool`.
    if (!geometry().shrinks() || returns == returns_seen_.load(relaxed)) return;
    if (!object().has_descriptor()) return;  // It could not be mapped again.
    returns_seen_.store(returns, relaxed);
    for (u32 extent = 0; extent < extents_.size(); ++extent) {
        if (extents_[extent].load(relaxed) == nullptr || !is_cold(extent)) continue;
        const std::lock_guard lock(mutex_);
        // A chunk that the second look finds cold gets its memory later, so its user sees the null.
        std::byte* start = extents_[extent].exchange(nullptr, seq_cst);
        if (start != nullptr && is_cold(extent)) {
            unmap(extent, start);
        } else {
            extents_[extent].store(start, seq_cst);
        }
    }
}

}  // namespace floe::detail
