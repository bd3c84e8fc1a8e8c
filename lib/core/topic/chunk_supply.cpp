#include "core/topic/chunk_supply.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"

namespace floe::detail {

ChunkSupply::ChunkSupply(ParticipantCore& participant, u32 segment, const std::string& topic)
    : participant_(participant),
      segment_(participant.segments()[segment]),
      version_(participant.segments().version()),
      segment_index_(segment),
      subject_(std::make_shared<const std::string>(
          concat("topic '", topic, "' in segment ", quote(segment_.name())))) {}

void ChunkSupply::catch_up() noexcept {
    const u64 version = version_.load().bits();
    if (participant_.segments().update()) version_seen_ = version;
}

Error ChunkSupply::too_large(const Placement& placement, u64 payload) const noexcept {
    u32 last = segment_.smallest();
    while (segment_.after(last) != Segment::no_pool) last = segment_.after(last);
    const Geometry& largest = segment_.geometry(last);
    const u64 needed = std::max(payload, payload + placement.overhead(largest));
    return {Errc::too_large,
            "a sample of {s} needs {0} bytes with its header and alignment, and the largest chunks "
            "hold {1}; send less, or configure a [[segment.mempool]] with size = {0}",
            subject_,
            {needed, largest.size()}};
}

Result<u32> ChunkSupply::open_fitting(u32 pool, const Placement& placement, u64 payload) noexcept {
    has_several_sizes_ =
        std::any_of(caches_.begin(), caches_.end(), [](const auto& one) { return one != nullptr; });
    const auto opened = open(pool);
    if (opened) return pool;
    // A pool that was added and is not to be had must not fail the loans that worked without it.
    for (; pool != Segment::no_pool; pool = segment_.after(pool)) {
        if (placement.fits(segment_.geometry(pool), payload) && !is_added(pool)) break;
    }
    if (pool != Segment::no_pool && (cache(pool) != nullptr || open(pool))) return pool;
    return opened.error();
}

bool ChunkSupply::is_added(u32 pool) const noexcept {
    const Registry& registry = participant_.registry();
    return &segment_.record(pool) >=
           &registry.pool_record(0) + registry.domain_config().pools.size();
}

Result<void> ChunkSupply::open(u32 pool) noexcept {
    return guarded([&]() -> Result<void> {
        auto mapped = segment_.pool(pool);
        // Whoever added an eager pool may have died before it had its memory.
        const Geometry& geometry = segment_.geometry(pool);
        if (!mapped && mapped.error().code() == Errc::out_of_memory && !geometry.shrinks() &&
            segment_.record(pool).whole.load(relaxed) == 0 &&
            participant_.make_room(geometry.length(geometry.count()))) {
            mapped = segment_.pool(pool);
        }
        if (!mapped) return mapped.error();
        caches_[pool] = std::make_unique<ChunkCache>(participant_.tables(), **mapped,
                                                     tender_stamp(participant_.registration()));
        return {};
    });
}

}  // namespace floe::detail
