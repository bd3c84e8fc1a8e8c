#include "reclaim/chunk_cache.hpp"

#include <cerrno>

#include "reclaim/slabs.hpp"

namespace floe::detail {
namespace {

/// A reclaim reads every subscriber, so with more of them each has to bring back more chunks.
u32 batch_for(const Geometry& pool, u32 subscribers) noexcept {
    constexpr u64 batch_bytes = u64{512} << 10;
    const u64 wanted = std::max<u64>(FreeChunks::capacity, u64{8} * subscribers);
    const u64 most = std::min<u64>(batch_bytes / pool.stride(), pool.count() / 16);
    return static_cast<u32>(std::clamp<u64>(most, 1, wanted));
}

}  // namespace

ChunkCache::ChunkCache(const Tables& tables, const Pool& pool, Stamp tender) noexcept
    : tables_(tables), pool_(pool), batch_(batch_for(pool.geometry(), 0)), tender_(tender) {}

void ChunkCache::reclaim(Writer& writer, u64 long_backlog) noexcept {
    next_victim_.reset();
    if (sent_begin_ == sent_end_) return;
    Survey found = writer.refresh();
    if (const u32 count = tables_.backlink_count(writer.channel()); count != subscribers_) {
        batch_ = batch_for(pool_.geometry(), subscribers_ = count);
    }
    Candidate* const begin = sent_.data() + sent_begin_;
    Candidate* const end = sent_.data() + sent_end_;
    Candidate* passed = std::find_if(begin, end, [&](const Candidate& chunk) {
        return chunk.stamp.within(found.needed, writer.head());
    });
    if (passed != end && passed <= begin + pinned_) {
        const u64 backlog = passed->stamp.distance_to(writer.head());
        if (backlog >= long_backlog && writer.head() - backlog < found.spared) {
            found.needed = writer.head() - backlog + 1;
            // The chunks of a long backlog have left the processor's cache.
            if (++passed != end)
                __builtin_prefetch(&pool_.header(next_victim_.emplace(passed->index)), 1);
        }
    }
    if (passed != begin) {
        // Subscribers read the tail at every take, so it stays put while they keep up.
        if (found.overtakes()) {
            raise_tail(writer.channel(), found.needed);
            retire();
        }
        mark_pinned(tables_, writer.channel(), begin, static_cast<std::size_t>(passed - begin));
        Candidate* kept = begin;
        for (const Candidate* chunk = begin; chunk != passed; ++chunk) {
            if (chunk->pinned) {
                *kept++ = {chunk->stamp, chunk->index};
            } else {
                ready_.push_back(*chunk);
            }
        }
        pinned_ = static_cast<u32>(kept - begin);
        if (kept != passed) forget_sent(std::copy_backward(begin, kept, passed));
    }
    // The rest of `ready_` is left from a burst. Unused, it grows idle and is given back.
    const std::size_t enough = (is_batching() ? 2 * batch_ : 1) + (sent_end_ - sent_begin_) / 4;
    due_ = pool_.geometry().shrinks() ? commits_ + enough : ~u64{0};
}

/// Moves the rest down only once as many have gone, so that a long backlog costs nothing.
void ChunkCache::forget_sent(const Candidate* up_to) noexcept {
    sent_begin_ = static_cast<std::size_t>(up_to - sent_.data());
    const std::size_t left = sent_end_ - sent_begin_;
    if (left > sent_begin_) return;
    std::copy_n(up_to, left, sent_.data());
    sent_begin_ = 0;
    sent_end_ = left;
}

void ChunkCache::top_up(u32 spare) noexcept {
    const bool shrinks = pool_.geometry().shrinks();
    if (shrinks) pace_.note(commits_, subscribers_);
    if (!is_batching()) {
        // One more, so that each loan finds a chunk ready. If that is ever given back, loans are so
        // rare that it would be again.
        if (spare != 0 && !std::exchange(has_had_spare_, true) && ready_.size() == 1) expand();
        return;
    }
    if (ready_.size() >= batch_ / 2 + spare) return;
    if (top_up_pause_ != 0) {
        --top_up_pause_;
        return;
    }
    if (shrinks) pace_.measure(commits_, subscribers_);  // It may have been silent for long.
    if (!is_batching() || (may_grow_spares() && expand()) || gather(Reach::orphans, short_sweep)) {
        top_up_failures_ = 0;
    } else {
        top_up_failures_ = std::min(top_up_failures_ + 1, 20U);
        top_up_pause_ = 1U << top_up_failures_;
    }
}

u32 ChunkCache::step() const noexcept {
    const std::size_t wanted =
        is_batching() && may_grow_spares() ? batch_ : 1 + (sent_end_ - sent_begin_) / 8;
    return static_cast<u32>(std::min<std::size_t>({wanted, batch_, FreeChunks::capacity}));
}

bool ChunkCache::gather(Reach reach, u32 most) noexcept {
    return add(sweep(tables_, pool_, reach, step(), most));
}

/// Publishers that are fast by turns could each buy a batch, and leave it idle. So batches stop
/// once the pool has enough for more of them than a machine runs at once.
bool ChunkCache::may_grow_spares() const noexcept {
    constexpr u64 most_bytes = 16 << 20;
    const Geometry& geometry = pool_.geometry();
    const u32 least_warm = std::min(pool_.issued(), pool_.record().first_cold.load(relaxed));
    return !geometry.shrinks() || batch_ == 1 || least_warm * geometry.stride() < most_bytes;
}

// A pool that shrinks gets new memory only if a look at all of it has lately found no orphan, or
// they would pile up wherever short sweeps miss them. Each such look pays for a share of growth.
bool ChunkCache::expand() noexcept {
    Atomic<u32>& credit = pool_.record().credit;
    const bool is_thorough = pool_.geometry().shrinks() && credit.load(relaxed) == 0;
    shortage_ = 0;
    if (!pool_.geometry().shrinks() && pool_.issued() == pool_.geometry().count()) return false;
    if (gather(Reach::orphans, is_thorough ? ~0U : short_sweep)) return true;
    if (is_thorough) credit.store(1 + pool_.issued() / 16, relaxed);
    // Headers that this process cannot map must not pass for chunks that were never issued.
    const auto can_map = [this] {
        const int reason = pool_.reach(pool_.record().issued.load(relaxed) - 1);
        return reason == 0 || reason == ENOENT;
    };
    FreeChunks fresh;
    if (can_map()) shortage_ = warm(pool_, tender_, step(), fresh);
    if (!can_map()) shortage_ = no_mapping;
    return add(fresh);
}

bool ChunkCache::add(const FreeChunks& freed) noexcept {
    if (freed.count == 0) return false;
    const std::size_t known =
        ready_.size() + (sent_end_ - sent_begin_) + max_handles + FreeChunks::capacity;
    try {
        if (known > ready_.capacity()) ready_.reserve(2 * known);
        if (2 * known > sent_.size()) sent_.resize(3 * known);
    } catch (const std::bad_alloc&) {
        shortage_ = no_heap;
        return false;
    }
    ready_.insert(ready_.end(), freed.chunks.begin(), freed.chunks.begin() + freed.count);
    return true;
}

}  // namespace floe::detail
