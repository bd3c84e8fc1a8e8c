#include "core/topic/chunk_supply.hpp"

#include <cerrno>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "platform/backend.hpp"

namespace floe::detail {

Result<u32> choose_segment(const ParticipantCore& participant, const std::string& topic,
                           const std::string& wanted) {
    const auto& segments = participant.segments();
    std::string all;
    std::vector<u32> writable;
    for (u32 index = 0; index < segments.size(); ++index) {
        const Segment& segment = *segments[index];
        const bool may_write = segment.rights() == Rights::write;
        if (may_write && segment.name() == (wanted.empty() ? "default" : wanted)) return index;
        if (segment.name() == wanted) return segment.refusal("publish in", Rights::write);
        if (may_write) writable.push_back(index);
        all += concat(index == 0 ? "" : ", ", quote(segment.name()),
                      may_write ? "" : " (not writable)");
    }
    if (wanted.empty() && writable.size() == 1) return writable[0];
    if (wanted.empty() && writable.empty())
        return segments[0]->refusal("publish in", Rights::write);
    return Error(Errc::bad_config,
                 concat("the publisher of topic ", quote(topic),
                        wanted.empty() ? " names no segment, and none is called 'default'"
                                       : " names the unknown segment " + quote(wanted),
                        "; set the segment in its options to one of ", all));
}

ChunkSupply::ChunkSupply(ParticipantCore& participant, u32 segment, const std::string& topic)
    : participant_(participant),
      segment_(*participant.segments()[segment]),
      segment_index_(segment),
      subject_(std::make_shared<const std::string>(
          concat("topic '", topic, "' in segment ", quote(segment_.name())))) {}

Error ChunkSupply::too_large(const Placement& placement, u64 payload) const noexcept {
    const Geometry& largest = segment_.geometry(segment_.pool_count() - 1);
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
        caches_[pool] = std::make_unique<ChunkCache>(participant_.registry().tables(), **mapped);
        return {};
    });
}

Result<u32> ChunkSupply::search(ChunkCache& cache, Writer& writer) noexcept {
    // A sweep sees each chunk at another moment, so in a small busy pool it can miss them all.
    int sweeps_left = cache.pool().geometry().count() <= 4096 ? 3 : 1;
    // Each further round means that another publisher claimed what this one had found.
    constexpr int most_rounds = 10'000;
    bool asked_kernel = false;
    for (int round = 0; round < most_rounds; ++round) {
        if (u32 index = 0; cache.claim(writer.loan_stamp(), index)) return index;
        if (replenish(cache, writer, cache.shortage() == 0)) continue;

        // Under lasting pressure the kernel is asked now and then, and always before failing.
        const auto ask_kernel = [&] {
            asked_kernel = true;
            next_inquiry_ = deadline_after(std::chrono::milliseconds(10));
            return participant_.cleaner().check_all() || cache.grow();
        };
        if (!asked_kernel && has_passed(next_inquiry_) && ask_kernel()) continue;
        if (FreeChunks evicted;
            evict(participant_.registry().tables(), segment_index_, cache.pool(), evicted)) {
            cache.add(evicted);
            continue;
        }
        if (!asked_kernel && ask_kernel()) continue;
        if (--sweeps_left <= 0) break;
    }
    cache.pool().record().failed_loans.fetch_add(1, relaxed);
    return shortage(cache);
}

bool ChunkSupply::replenish(ChunkCache& cache, Writer& writer, bool may_grow) noexcept {
    cache.reclaim(writer);
    // One for this loan, and one so that the next finds its chunk ready.
    if (!cache.is_empty()) cache.top_up(2);
    if (!cache.is_empty()) return true;
    const Pool& pool = cache.pool();
    if (may_grow && pool.issued() < pool.geometry().count() &&
        (cache.gather(Reach::orphans) || cache.grow())) {
        return true;
    }
    // Few, since what it takes and does not use is then found only by a sweep.
    constexpr u32 handful = 4;
    return cache.add(scan_rings(participant_.tables(), segment_index_, pool, handful)) ||
           cache.gather(Reach::anything);
}

Error ChunkSupply::shortage(const ChunkCache& cache) const noexcept {
    const Geometry& pool = cache.pool().geometry();
    const int reason = cache.shortage();
    if (reason == 0) {
        return {Errc::pool_exhausted,
                "no loan for {s}: all {0} chunks of {1} bytes are loaned, held, in a history or "
                "waiting for a lossless subscriber; release some, or raise that pool's count",
                subject_,
                {pool.count(), pool.size()}};
    }
    if (reason == ENOSPC || reason == ENOMEM) {
        return {Errc::out_of_memory,
                "no loan for {s}: one more chunk of {1} bytes needs {0} bytes, {p} has no room for "
                "them, and the pool's {2} chunks are in use; enlarge {p} (docker run --shm-size), "
                "or hold fewer samples",
                subject_,
                {cache.shortfall(), pool.size(), cache.pool().issued()},
                backend::directory};
    }
    if (reason == EMFILE || reason == ENFILE) {
        return {Errc::limit_reached,
                "no loan for {s}: the pool of {0}-byte chunks needs a descriptor to grow; close "
                "some, or raise their limit (ulimit -n)",
                subject_,
                {pool.size()}};
    }
    return {Errc::system_error,
            reason == EBADF
                ? "no loan for {s}: the pool of {1}-byte chunks cannot grow, since this process "
                  "has closed its descriptor and cannot open it again after a change of user or "
                  "root, or a deletion; close descriptors before joining"
                : "no loan for {s}: the pool of {1}-byte chunks cannot grow (errno {0}); look at "
                  "the file system and this process's limits",
            subject_,
            {static_cast<u64>(reason), pool.size()}};
}

}  // namespace floe::detail
