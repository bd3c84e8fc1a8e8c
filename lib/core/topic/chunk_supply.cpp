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

Result<void> ChunkSupply::open(u32 pool) noexcept {
    return guarded([&]() -> Result<void> {
        const auto mapped = segment_.pool(pool);
        if (!mapped) return mapped.error();
        caches_[pool] = std::make_unique<ChunkCache>(participant_.tables(), **mapped,
                                                     tender_stamp(participant_.registration()));
        return {};
    });
}

}  // namespace floe::detail
