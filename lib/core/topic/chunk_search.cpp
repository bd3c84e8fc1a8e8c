// How a loan finds a chunk that nobody needs, when it has none ready.

#include "core/topic/chunk_search.hpp"

#include <cerrno>

#include "core/topic/shortage.hpp"

namespace floe::detail {

Result<ChunkRef> ChunkSupply::Search::run() noexcept {
    open_added();
    // Each further round means that another publisher claimed what this one had found.
    constexpr int most_rounds = 10'000;
    for (int round = 0; round < most_rounds; ++round) {
        grace_ = record_.grace.load(relaxed);
        if (any([this](ChunkCache& cache) { return claim(cache); }) || reuse_own()) return claimed_;
        const bool goes_on = (grace_ != 0 ? use_grace() : take_back(no_backlog)) || look_around() ||
                             press() || wait();
        if (!goes_on) break;
    }
    record_.failed_loans.fetch_add(1, relaxed);
    if (unopened_) return *unopened_;
    return explain_shortage(participant_, segment_, first_, shortage(), supply_.subject_);
}

bool ChunkSupply::Search::claim(ChunkCache& cache) noexcept {
    u32 index = 0;
    if (!cache.claim(writer_.loan_stamp(), index)) return false;
    claimed_ = ChunkRef(cache.pool().number(), index);
    return true;
}

void ChunkSupply::Search::open_added() noexcept {
    for (u32 pool = first_; pool != Segment::no_pool; pool = segment_.next_alike(pool)) {
        if (supply_.cache(pool) != nullptr) continue;
        if (const auto opened = supply_.open(pool); !opened) unopened_ = opened.error();
    }
}

const Pool* ChunkSupply::Search::find(u32 segment, u32 number) const noexcept {
    if (segment != supply_.segment_index_ || number >= Segment::no_pool) return nullptr;
    const ChunkCache* cache = supply_.cache(number);
    const bool is_alike = cache != nullptr && cache->pool().geometry().size() == geometry_.size();
    return is_alike ? &cache->pool() : nullptr;
}

int ChunkSupply::Search::shortage() const noexcept {
    int reason = 0;
    any([&](const ChunkCache& cache) { return (reason = cache.shortage()) != 0; });
    return reason;
}

bool ChunkSupply::Search::take_back(u64 long_backlog) noexcept {
    return any([&](ChunkCache& cache) {
        cache.reclaim(writer_, long_backlog);
        // One for this loan, and one so that the next finds its chunk ready.
        if (!cache.is_empty() && grace_ == 0) cache.top_up(2);
        return !cache.is_empty();
    });
}

bool ChunkSupply::Search::look_around() noexcept {
    if (any([](ChunkCache& cache) { return cache.expand(); })) return true;
    const int reason = shortage();
    is_starved_ = geometry_.shrinks() && (reason == ENOSPC || reason == ENOMEM);
    return take_finished(is_starved_ ? Reach::uncycled : Reach::anything, ~0U);
}

bool ChunkSupply::Search::take_finished(Reach reach, u32 most) noexcept {
    // Few, since what it takes and does not use is then found only by a sweep.
    constexpr u32 handful = 4;
    return any([&](ChunkCache& cache) {
        // A small pool's headers are read sooner than any ring.
        const bool by_rings = reach == Reach::anything && cache.pool().issued() > 16;
        return (by_rings && cache.add(scan_rings(tables_, supply_.segment_index_, cache.pool(),
                                                 handful, std::min(most / 16, 64U)))) ||
               cache.gather(reach, most);
    });
}

Result<ChunkRef> ChunkSupply::search(u32 pool, Writer& writer) noexcept {
    return Search(*this, pool, writer).run();
}

}  // namespace floe::detail
