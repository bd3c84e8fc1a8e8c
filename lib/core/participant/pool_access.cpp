// A participant's part in the domain's pools: adding to them, choosing one, and making room.

#include <cerrno>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "core/participant/participant_core.hpp"
#include "memory/relief.hpp"
#include "platform/backend.hpp"
#include "registry/growth.hpp"

namespace floe::detail {

Result<void> ParticipantCore::set_up_pools(const std::optional<Config>& wanted) {
    // Only a failure with the creator's pools, or with its own, keeps a process out.
    for (u32 index = 0; index < segments_.size(); ++index) {
        FLOE_TRY(segments_[index].prepare());
        if (!wanted) own_segments_.push_back(index);
    }
    FLOE_TRY(segments_.update());
    if (wanted) {
        FLOE_TRY(add_to_domain(*wanted));
        for (const SegmentConfig& segment : wanted->segments) {
            const std::size_t index = find_segment(segments_.config().config, segment.name);
            if (index < segments_.size()) own_segments_.push_back(static_cast<u32>(index));
        }
    }
    for (u32 index = 0; index < segments_.size(); ++index)
        static_cast<void>(segments_[index].prepare());
    return {};
}

Result<void> ParticipantCore::add_to_domain(const Config& wanted) {
    const auto plan = [&]() -> Result<Growth> {
        auto growth = Growth::plan(segments_.config(), wanted, segments_.credentials());
        if (!growth) return registration_->mismatch(growth.error());
        return growth;
    };
    auto growth = plan();
    if (growth && !growth->is_empty()) {
        // Checked first, since a pool that never gets its memory could not be taken out again.
        make_room(growth->eager_bytes());
        growth = with_registry([&](const EndpointContext& /*context*/) -> Result<Growth> {
            auto now = plan();  // Another joiner may have been first.
            if (!now || now->is_empty()) return now;
            if (const u64 room = registry().object().room(); room < now->eager_bytes()) {
                return Error(Errc::out_of_memory,
                             concat("the chunks that this configuration adds to domain '",
                                    registry().domain(), "' need ", now->eager_bytes(),
                                    " bytes, and ", backend::directory, " has ", room,
                                    " left; enlarge it, or lower the counts"));
            }
            FLOE_TRY(now->commit(registry()));
            return now;
        });
    }
    if (!growth) return growth.error();
    for (const std::string& message : growth->messages) {
        warn({Errc::config_mismatch, concat("domain '", registry().domain(), "': ", message)});
    }
    FLOE_TRY(segments_.update());
    const std::vector<PoolEntry>& pools = growth->grown.pools;
    std::vector<u32> numbers(Config::max_segments);
    for (std::size_t at = 0; at < pools.size(); ++at) {
        const u32 number = numbers[pools[at].segment]++;
        if (at >= growth->first_added) FLOE_TRY(segments_[pools[at].segment].prepare(number));
    }
    return {};
}

bool ParticipantCore::make_room(u64 bytes) noexcept {
    // Busy publishers may take what it frees.
    constexpr int most_tries = 16;
    int tries = 0;
    while (tries < most_tries && registry().object().room() < bytes &&
           Relief(*registration_, segments_, bytes).make_room()) {
        ++tries;
    }
    return tries != 0;
}

Result<std::byte*> ParticipantCore::map_extent(const MappedPool& pool, u32 index) noexcept {
    std::byte* extent = pool.extent_of(index);
    // Chunks take address space, and locked memory, for as long as they have memory. So idle ones
    // go, and then unread ones, and enough of those to leave the rest of the process some room too.
    for (const bool evicts : {false, true}) {
        if (extent != nullptr || (errno != ENOMEM && errno != EAGAIN)) break;
        const u64 bytes =
            evicts ? std::max<u64>(64 << 20, 2 * pool.geometry().slab_bytes()) : ~u64{0} >> 1;
        Relief relief(*registration_, segments_, bytes);
        relief.aim_at_address_space();
        evicts ? relief.evict(Loss::superseded) : relief.take_idle(Relief::Spare::none);
        segments_.unmap_cold();
        extent = pool.extent_of(index);
    }
    if (extent != nullptr) return extent;
    const int reason = errno;
    return guarded(
        [&]() -> Result<std::byte*> { return object_error("map", pool.object().name(), reason); });
}

// The segments of its own configuration come first, so that none that is added later changes this.
Result<u32> ParticipantCore::choose_segment(const std::string& topic, const std::string& wanted) {
    FLOE_TRY(segments_.update());
    const auto may_write = [this](u32 index) { return segments_[index].rights() == Rights::write; };
    const bool has_own = std::any_of(own_segments_.begin(), own_segments_.end(), may_write);
    std::string all;
    std::vector<u32> writable;
    for (u32 index = 0; index < segments_.size(); ++index) {
        const Segment& segment = segments_[index];
        all += concat(index == 0 ? "" : ", ", quote(segment.name()),
                      may_write(index) ? "" : " (not writable)");
        if (segment.name() == wanted) {
            if (may_write(index)) return index;
            return segment.refusal("publish in", Rights::write);
        }
        const bool is_own = std::count(own_segments_.begin(), own_segments_.end(), index) != 0;
        if (!wanted.empty() || !may_write(index) || (has_own && !is_own)) continue;
        if (segment.name() == "default") return index;
        writable.push_back(index);
    }
    if (writable.size() == 1) return writable[0];
    if (wanted.empty() && writable.empty())
        return segments_[0].refusal("publish in", Rights::write);
    return Error(Errc::bad_config,
                 concat("the publisher of topic ", quote(topic),
                        wanted.empty() ? " names no segment, and none is called 'default'"
                                       : " names the unknown segment " + quote(wanted),
                        "; set the segment in its options to one of ", all));
}

}  // namespace floe::detail
