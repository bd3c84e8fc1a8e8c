#include "memory/mending.hpp"

#include "platform/backend.hpp"

namespace floe::detail {
namespace {

bool has_gone(const Registry& registry, Stamp tender) noexcept {
    if (tender.participant() >= registry.participant_count()) return true;
    const Tenancy tenancy = registry.heartbeat(tender.participant()).tenancy.load();
    return !tenancy.is_open() || tenancy.generation() != tender.generation();
}

}  // namespace

Mended mend(const Registration& registration, const Pool& pool) noexcept {
    Mended found;
    found.returns = pool.record().returns.load(acquire);
    if (!pool.object().has_descriptor()) return found;
    const Geometry& geometry = pool.geometry();
    const Stamp own = tender_stamp(registration);
    // Read first, so that a slab that is warmed meanwhile is not taken for an excess.
    const u64 resident = pool.object().resident();

    u32 issued = pool.issued();
    if (const u32 sized = geometry.chunks_within(pool.object().size_or(0)); sized > issued) {
        found.has_changed = pool.grow(geometry.slab_start(issued), sized) == 0;
        issued = pool.issued();
    }

    // A growth that has failed may have left the next page of headers.
    const u32 next = geometry.slab_end(issued + FreeChunks::capacity - 1);
    u64 expected = align_up(geometry.header(next), backend::return_unit());
    Atomic<u32>& first_cold = pool.record().first_cold;
    for (u32 first = 0; first < issued; first += geometry.slab_chunks()) {
        const Stamp stamp = pool.stamp(first);
        if (!stamp.is_cold()) expected += geometry.slab_bytes();
        if (stamp.is_cold() && first < first_cold.load(relaxed)) first_cold.store(first, relaxed);
        if (!stamp.is_tended()) continue;
        if (has_gone(registration.registry(), stamp)) {
            settle(pool, own, first, stamp);
            found.has_changed = true;
        } else {
            found.tender = stamp.participant();
        }
    }
    if (resident <= expected || pool.object().resident() <= expected) return found;
    for (u32 first = 0; first < issued; first += geometry.slab_chunks()) {
        if (pool.stamp(first).is_cold()) settle(pool, own, first, Stamp::cold());
    }
    found.has_changed = found.has_changed || pool.object().resident() < resident;
    return found;
}

}  // namespace floe::detail
