#include "core/topic/shortage.hpp"

#include <cerrno>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "inspect/pool_census.hpp"
#include "platform/backend.hpp"
#include "protocol/description.hpp"
#include "reclaim/chunk_cache.hpp"

namespace floe::detail {
namespace {

/// Those who keep chunks of some pools in use.
class Holders {
public:
    explicit Holders(const Registry& registry) : registry_(registry), census_(registry.tables()) {}

    void add(const Pool& pool) {
        const PoolCensus::Tally tally = census_.tally(pool);
        if (tally.tender) tender_ = tally.tender;
        bytes_ += tally.used * pool.geometry().stride();
        for (const auto& [endpoint, holder] : tally.holders) {
            const HolderInfo& its = holder.chunks;
            const u64 counts[] = {its.loaned, its.history, its.unread, its.held};
            for (std::size_t way = 0; way < std::size(ways); ++way) {
                if (counts[way] == 0) continue;
                Share& share = shares_[{endpoint, way}];
                share = {holder.slot, share.chunks + counts[way],
                         share.bytes + counts[way] * pool.geometry().stride()};
            }
        }
    }

    u64 bytes() const noexcept { return bytes_; }

    /// The heaviest few, to follow a sentence, and what the heaviest could do, to precede more
    /// advice.
    std::string explain() {
        constexpr std::size_t most_named = 3;
        std::string text;
        const char* advice = nullptr;
        for (std::size_t named = 0; named < most_named && !shares_.empty(); ++named) {
            const auto top = std::max_element(
                shares_.begin(), shares_.end(),
                [](const auto& a, const auto& b) { return a.second.bytes < b.second.bytes; });
            const auto [endpoint, way] = top->first;
            text += concat(named == 0 ? ": " : ", ", registry_.describe(top->second.slot), " has ",
                           top->second.chunks, ways[way].state, " of ",
                           quote(name_of(registry_.tables().heap, *endpoint)));
            if (named == 0) advice = ways[way].advice;
            shares_.erase(top);
        }
        if (!shares_.empty()) text += ", and shm-inspect pools lists more";
        if (tender_) {
            return concat(
                text, ", and ", registry_.describe(*tender_),
                " stands still while it changes the memory of some; resume or end it, or ");
        }
        return concat(text, "; ", advice != nullptr ? advice : "");
    }

private:
    struct Way {
        const char* state;
        const char* advice;
    };
    static constexpr Way ways[] = {
        {" on loan", "have the first publish or drop its loans, or "},
        {" in the history", "shorten the first one's history, or "},
        {" unread",
         "have the first take its samples (resume or end it if it is stopped), or give "
         "it a smaller depth, or "},
        {" held", "have the first release its samples, or "}};

    struct Share {
        u32 slot;
        u64 chunks;
        u64 bytes;
    };

    const Registry& registry_;
    const PoolCensus census_;
    std::map<std::pair<const EndpointRecord*, std::size_t>, Share> shares_;
    std::optional<u32> tender_;
    u64 bytes_ = 0;
};

Error exhausted(const Registry& registry, const Segment& segment, u32 first,
                const std::string& start) {
    Holders holders(registry);
    u64 count = 0;
    for (u32 number = first; number != Segment::no_pool; number = segment.next_alike(number)) {
        count += segment.geometry(number).count();
        if (const Pool* pool = segment.mapped(number)) holders.add(*pool);
    }
    return {Errc::pool_exhausted,
            concat(start, "all ", count, " chunks of ", segment.geometry(first).size(),
                   " bytes are in use", holders.explain(),
                   "raise that pool's count and run shm-inspect config FILE --apply")};
}

Error starved(ParticipantCore& participant, const Geometry& wanted, const std::string& start) {
    Holders holders(participant.registry());
    u64 fixed = 0;
    u64 foreign = 0;
    const Segments& segments = participant.segments();
    for (u32 index = 0; index < segments.size(); ++index) {
        Segment& segment = segments[index];
        for (u32 number = 0; number < segment.pool_count(); ++number) {
            const u64 resident = facts_at(segment.path(number)).value_or(FileFacts{}).resident;
            if (!segment.shrinks()) {
                fixed += resident;
            } else if (segment.rights() != Rights::write) {
                foreign += resident;
            } else if (const Pool* pool = segment.mapped(number)) {
                holders.add(*pool);
            }
        }
    }
    const std::string uses = concat(
        fixed != 0 ? concat(fixed, " bytes are in eager segments, ") : "",
        foreign != 0 ? concat(foreign, " bytes are in segments that this process may not write, ")
                     : "",
        holders.bytes(), " bytes are in use in lazy pools");
    return {Errc::out_of_memory,
            concat(start, "one more chunk of ", wanted.size(), " bytes needs ", wanted.slab_bytes(),
                   " bytes, and ", backend::directory,
                   " has no room for them. Besides other files, ", uses, holders.explain(),
                   fixed > holders.bytes() ? "make the eager segments smaller, or "
                   : holders.bytes() < wanted.slab_bytes()
                       ? "delete other files (shm-inspect clean), or "
                       : "",
                   "enlarge ", backend::directory, " (docker run --shm-size)")};
}

}  // namespace

Error explain_shortage(ParticipantCore& participant, Segment& segment, u32 pool, int reason,
                       const Error::Subject& subject) noexcept {
    const Geometry& geometry = segment.geometry(pool);
    if (reason == ChunkCache::no_heap) return heap_exhausted();
    if (reason == ChunkCache::no_mapping) {
        return {
            Errc::out_of_memory,
            "no loan for {s}: this process is out of address space or mappings; raise its limit "
            "(ulimit -v, vm.max_map_count)",
            subject};
    }
    if (reason == 0 || reason == ENOSPC || reason == ENOMEM) {
        return guarded([&]() -> Result<void> {
                   const std::string start = concat("no loan for ", *subject, ": ");
                   return reason == 0 ? exhausted(participant.registry(), segment, pool, start)
                                      : starved(participant, geometry, start);
               })
            .error();
    }
    if (reason == EMFILE || reason == ENFILE) {
        return {Errc::limit_reached,
                "no loan for {s}: the pool of {0}-byte chunks needs a descriptor to grow; close "
                "some, or raise their limit (ulimit -n)",
                subject,
                {geometry.size()}};
    }
    return {Errc::system_error,
            reason == EBADF
                ? "no loan for {s}: the pool of {1}-byte chunks cannot grow, since this process "
                  "has closed its descriptor and cannot open it again after a change of user or "
                  "root, or a deletion; close descriptors before joining"
                : "no loan for {s}: the pool of {1}-byte chunks cannot grow (errno {0}); look at "
                  "the file system and this process's limits",
            subject,
            {static_cast<u64>(reason), geometry.size()}};
}

}  // namespace floe::detail
