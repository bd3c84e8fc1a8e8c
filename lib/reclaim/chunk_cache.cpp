#include "reclaim/chunk_cache.hpp"

#include <cerrno>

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

ChunkCache::ChunkCache(const Tables& tables, const Pool& pool) noexcept
    : tables_(tables), pool_(pool), batch_(batch_for(pool.geometry(), 0)) {}

void ChunkCache::reclaim(Writer& writer) noexcept {
    if (sent_count_ == 0) return;
    const Survey found = writer.refresh();
    if (const u32 count = tables_.backlink_count(writer.channel()); count != subscribers_) {
        batch_ = batch_for(pool_.geometry(), subscribers_ = count);
    }
    const auto end = sent_.begin() + static_cast<std::ptrdiff_t>(sent_count_);
    const auto passed = std::find_if(sent_.begin(), end, [&](const Candidate& chunk) {
        return chunk.stamp.within(found.needed, writer.head());
    });
    if (passed != sent_.begin()) {
        // Subscribers read the tail at every take, so it stays put while they keep up.
        if (found.overtakes()) {
            raise_tail(writer.channel(), found.needed);
            retire();
        }
        mark_pinned(tables_, writer.channel(), sent_.data(),
                    static_cast<std::size_t>(passed - sent_.begin()));
        auto kept = sent_.begin();
        for (auto chunk = sent_.begin(); chunk != passed; ++chunk) {
            if (chunk->pinned) {
                *kept++ = {chunk->stamp, chunk->index};
            } else {
                ready_.push_back(*chunk);
            }
        }
        sent_count_ = static_cast<std::size_t>(std::copy(passed, end, kept) - sent_.begin());
    }
}

void ChunkCache::top_up(u32 spare) noexcept {
    if (ready_.size() >= batch_ / 2 + spare) return;
    if (top_up_pause_ != 0) {
        --top_up_pause_;
    } else if (gather(Reach::orphans) || (shortage_ == 0 && grow())) {
        top_up_failures_ = 0;
    } else {
        top_up_failures_ = std::min(top_up_failures_ + 1, 20U);
        top_up_pause_ = 1U << top_up_failures_;
    }
}

bool ChunkCache::gather(Reach reach) noexcept {
    return add(sweep(tables_, pool_, reach, std::min(batch_, FreeChunks::capacity)));
}

bool ChunkCache::grow() noexcept {
    return grow_by(std::min(batch_, FreeChunks::capacity)) ||
           (shortage_ != 0 && batch_ > 1 && grow_by(1));
}

bool ChunkCache::grow_by(u32 chunks) noexcept {
    const Geometry& geometry = pool_.geometry();
    const u32 from = pool_.issued();
    const u32 to = std::min(from + chunks, geometry.count());
    shortage_ = from == to ? 0 : pool_.grow(from, to);
    shortfall_ = geometry.extent(to) - geometry.extent(from);
    if (from == to || shortage_ != 0 || !pool_.has(to - 1)) return false;

    FreeChunks fresh;
    for (u32 index = to; index-- > from;) fresh.chunks[fresh.count++] = {Stamp::free(), index};
    return add(fresh);
}

bool ChunkCache::add(const FreeChunks& freed) noexcept {
    if (freed.count == 0) return false;
    const std::size_t known =
        ready_.size() + sent_count_ + max_handles + std::size_t{2} * FreeChunks::capacity;
    try {
        if (known > ready_.capacity()) ready_.reserve(2 * known);
        if (known > sent_.size()) sent_.resize(2 * known);
    } catch (const std::bad_alloc&) {
        shortage_ = ENOMEM;
        return false;
    }
    ready_.insert(ready_.end(), freed.chunks.begin(), freed.chunks.begin() + freed.count);
    return true;
}

}  // namespace floe::detail
