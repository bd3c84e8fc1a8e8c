#include "reclaim/slabs.hpp"

#include <cerrno>

namespace floe::detail {
namespace {

/// Sequentially consistent, for `MappedPool::unmap_cold`.
bool tend(const Pool& pool, u32 first, Stamp seen, Stamp tender) noexcept {
    return pool.header(first).claim(seen, tender, seq_cst);
}

/// Ends the tending of a slab that has memory.
void circulate(const Pool& pool, u32 first) noexcept {
    for (u32 index = pool.geometry().slab_end(first) - 1; index > first; --index) {
        if (pool.stamp(index).is_cold()) pool.header(index).drop();
    }
    pool.header(first).drop();
}

/// Ends the tending of the slabs from `from` to `to`, whose other chunks are all cold.
void punch_out(const Pool& pool, u32 from, u32 to) noexcept {
    if (from == to) return;
    pool.punch(from, to);
    for (u32 first = from; first < to; first += pool.geometry().slab_chunks()) {
        pool.header(first).stamp.store(Stamp::cold().bits(), release);  // Pairs with `tend`.
    }
    PoolRecord& record = pool.record();
    if (from < record.first_cold.load(relaxed)) record.first_cold.store(from, relaxed);
    record.returns.fetch_add(1, release);
}

/// Notes free chunks, so that the lowest is claimed first. The next sweep starts at them.
void offer(const Pool& pool, u32 from, u32 to, u32 wanted, FreeChunks& fresh) noexcept {
    if (fresh.count == 0) pool.record().rover.store(from, relaxed);
    const u32 credit = pool.record().credit.load(relaxed);
    pool.record().credit.store(credit - std::min(credit, to - from), relaxed);
    for (u32 index = std::min(to, from + wanted - fresh.count); index-- > from;) {
        fresh.chunks[fresh.count++] = {Stamp::free(), index};
    }
}

/// The lowest go first, which keeps what has memory in few extents.
int warm_cold(const Pool& pool, Stamp tender, u32 from, u32 wanted, FreeChunks& fresh) noexcept {
    const Geometry& geometry = pool.geometry();
    u32 first = geometry.slab_start(from);
    for (const u32 issued = pool.issued(); first < issued && fresh.count < wanted;
         first += geometry.slab_chunks()) {
        const u32 end = geometry.slab_end(first);
        if (!pool.stamp(first).is_cold() || !tend(pool, first, Stamp::cold(), tender)) continue;
        if (const int reason = pool.commit(first, end)) {
            punch_out(pool, first, end);
            return reason;
        }
        circulate(pool, first);
        offer(pool, first, end, wanted, fresh);
    }
    pool.record().first_cold.store(first, relaxed);
    return 0;
}

int grow(const Pool& pool, u32 wanted, FreeChunks& fresh) noexcept {
    const Geometry& geometry = pool.geometry();
    const u32 from = pool.issued();
    if (from == geometry.count()) return 0;
    const u32 to = geometry.slab_end(from + wanted - 1);
    if (const int reason = pool.grow(geometry.slab_start(from), to)) return reason;
    if (pool.has(to - 1)) offer(pool, from, to, wanted, fresh);
    return 0;
}

}  // namespace

int warm(const Pool& pool, Stamp tender, u32 wanted, FreeChunks& fresh) noexcept {
    const Geometry& geometry = pool.geometry();
    if (!geometry.shrinks()) return grow(pool, wanted, fresh);
    // Asked first, since a commit that fails takes all the room there is before it gives up.
    const u64 slabs = pool.object().room() / geometry.slab_bytes();
    if (slabs < wanted) wanted = static_cast<u32>(slabs);
    const bool is_all_issued = pool.issued() == geometry.count();
    if (wanted == 0 && !is_all_issued) return ENOSPC;

    const u32 hint = pool.record().first_cold.load(relaxed);
    int reason = warm_cold(pool, tender, hint, std::max(wanted, 1U), fresh);
    if (reason == 0 && fresh.count == 0) {
        reason = is_all_issued ? warm_cold(pool, tender, 0, 1, fresh) : grow(pool, wanted, fresh);
    }
    return fresh.count != 0 ? 0 : reason;
}

void settle(const Pool& pool, Stamp tender, u32 first, Stamp seen) noexcept {
    if (!tend(pool, first, seen, tender)) return;
    const u32 end = pool.geometry().slab_end(first);
    for (u32 index = first + 1; index < end; ++index) {
        if (!pool.stamp(index).is_cold()) return circulate(pool, first);
    }
    punch_out(pool, first, end);
}

Stretch::Stretch(const Tables& tables, const Pool& pool, u32 first, Scope scope,
                 bool skips_fresh) noexcept
    : pool_(pool), first_(first), end_(std::clamp(pool.issued(), first, first + length)) {
    std::array<Candidate, length> chunks;
    u32 count = 0;
    for (u32 index = first_; index < end_; ++index) {
        const Stamp stamp = seen_[index - first_] = pool.stamp(index);
        const bool is_fresh = Usage(pool.header(index).usage.load(relaxed)).idle_ms() == 0;
        if (!stamp.is_cold() && !(skips_fresh && is_fresh)) chunks[count++] = {stamp, index};
    }
    for (count = select(tables, pool, scope, chunks.data(), count); count-- != 0;) {
        within_reach_[chunks[count].index - first_] = true;
    }
}

void Stretch::age(u32 elapsed_ms) const noexcept {
    for (u32 index = first_; index < end_; ++index) {
        if (seen_[index - first_].is_cold()) continue;
        Atomic<u64>& cell = pool_.header(index).usage;
        u64 bits = cell.load(relaxed);
        const Usage old(bits);
        const bool stays_idle = within_reach_[index - first_] && old.idle_ms() != 0;
        const Usage next = old.idle_for(stays_idle ? old.idle_ms() + elapsed_ms : 1);
        if (next.bits() != bits) cell.compare_exchange_strong(bits, next.bits(), relaxed);
    }
}

bool Stretch::is_idle(u32 first, u32 least_ms) const noexcept {
    // A tender that was stopped would have the whole pool, for the sake of a few pages.
    if (pool_.geometry().slab_chunks() > 1 &&
        pool_.geometry().slab_end(0) == pool_.geometry().count())
        return false;
    for (u32 index = first; index < pool_.geometry().slab_end(first); ++index) {
        if (!within_reach_[index - first_] ||
            Usage(pool_.header(index).usage.load(relaxed)).idle_ms() < least_ms) {
            return false;
        }
    }
    return true;
}

u64 Stretch::idle_bytes(u32 least_ms) const noexcept {
    u64 bytes = 0;
    for (u32 first = first_; first < end_; first += pool_.geometry().slab_chunks()) {
        if (is_idle(first, least_ms)) bytes += pool_.geometry().slab_bytes();
    }
    return bytes;
}

bool Stretch::claim(u32 first, Stamp tender) const noexcept {
    if (!tend(pool_, first, seen_[first - first_], tender)) return false;
    for (u32 index = first + 1; index < pool_.geometry().slab_end(first); ++index) {
        if (pool_.header(index).claim(seen_[index - first_], Stamp::cold())) continue;
        circulate(pool_, first);
        return false;
    }
    return true;
}

// Neighbours share one system call, but no more of them than a stopped process may keep from
// others.
u64 Stretch::cool(Stamp tender, u32 least_ms, u64 enough) const noexcept {
    const Geometry& geometry = pool_.geometry();
    const u64 longest_run = std::min<u64>(1 << 20, geometry.count() / 16 * geometry.stride());
    u64 bytes = 0;
    u32 run = first_;
    u32 first = first_;
    while (first < end_ && bytes < enough) {
        const u32 end = geometry.slab_end(first);
        if (!is_idle(first, least_ms) || !claim(first, tender)) {
            punch_out(pool_, std::exchange(run, end), first);
        } else {
            bytes += geometry.slab_bytes();
            if (geometry.length(end) - geometry.slab(run) >= longest_run) {
                punch_out(pool_, std::exchange(run, end), end);
            }
        }
        first = end;
    }
    punch_out(pool_, run, first);
    return bytes;
}

}  // namespace floe::detail
