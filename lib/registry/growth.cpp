#include "registry/growth.hpp"

#include "base/text.hpp"
#include "config/config.hpp"
#include "registry/allocation.hpp"

namespace floe::detail {
namespace {

/// Such as "8 chunks of 128 bytes, 1 chunk of 256 bytes".
std::string describe(const std::vector<PoolConfig>& pools) {
    std::string text;
    for (const PoolConfig& pool : pools) {
        text += concat(text.empty() ? "" : ", ", pool.count, pool.count == 1 ? " chunk" : " chunks",
                       " of ", pool.size, " bytes");
    }
    return text;
}

}  // namespace

Result<Growth> Growth::plan(const DomainConfig& running, const Config& wanted,
                            const Credentials& joiner) {
    const auto additions = wanted.additions_to(running.config);
    if (!additions) return additions.error();
    Growth growth{running, running.pools.size(), {}};
    for (const SegmentConfig& segment : *additions) {
        DomainConfig next = growth.grown;
        const std::size_t index = find_segment(next.config, segment.name);
        const bool is_new = index == next.config.segments.size();
        if (is_new) FLOE_TRY(add_segment(next, segment));
        add_pools(next, index, segment.pools);
        const std::string what = concat(describe(segment.pools), " to ", is_new ? "the new " : "",
                                        "segment ", quote(segment.name));
        if (access_to(next, index, joiner).rights != Rights::write) {
            growth.messages.push_back(
                concat("did not add ", what,
                       ", which this process may not write; restart one that "
                       "may, or have it run shm-inspect config FILE --apply"));
            continue;
        }
        if (!has_room_for_pools(next)) {
            return Error(Errc::config_mismatch,
                         concat("segment ", quote(segment.name), " has grown too often to take ",
                                describe(segment.pools), " more"));
        }
        growth.grown = std::move(next);
        growth.messages.push_back("added " + what);
    }
    return growth;
}

u64 Growth::eager_bytes() const noexcept {
    u64 bytes = 0;
    for (std::size_t at = first_added; at < grown.pools.size(); ++at) {
        const PoolEntry& entry = grown.pools[at];
        const Geometry geometry(entry.pool, 0);
        if (grown.config.segments[entry.segment].commit == Commit::eager) {
            bytes += align_up(geometry.length(geometry.count()), max_alignment);
        }
    }
    return bytes;
}

Result<void> Growth::commit(const Registry& registry) const {
    FLOE_TRY(registry.add_pool_records(static_cast<u32>(first_added),
                                       static_cast<u32>(grown.pools.size())));
    const auto block = allocate_copy(registry, encode_domain_config(grown));
    if (!block) return block.error();
    registry.header().grown_config.store(*block);
    return {};
}

}  // namespace floe::detail
