#pragma once

#include <optional>
#include <vector>

#include "protocol/writer.hpp"
#include "reclaim/pace.hpp"
#include "reclaim/sweep.hpp"

namespace floe::detail {

/// One publisher's private notes on one pool: the chunks that it has published, and those that it
/// knows to be unreachable. They reserve nothing, so an idle publisher hoards nothing and a dead
/// one leaves nothing to repair.
class ChunkCache {
public:
    /// What `shortage` gives if it is this process that is out of heap, or of mappings.
    static constexpr int no_heap = -1;
    static constexpr int no_mapping = -2;

    /// `tender` is the stamp of the publisher's participant.
    ChunkCache(const Tables& tables, const Pool& pool, Stamp tender) noexcept;

    const Pool& pool() const noexcept { return pool_; }
    bool is_empty() const noexcept { return ready_.empty(); }
    /// The chunk that `claim` is likely to give after `skipped` others. Some must be ready.
    u32 next(std::size_t skipped = 0) const noexcept {
        return ready_[ready_.size() - 1 - std::min(skipped, ready_.size() - 1)].index;
    }

    /// Turns a chunk into a loan. False once every ready chunk turned out to be taken.
    [[gnu::always_inline]] bool claim(Stamp loan, u32& index) noexcept {
        while (!ready_.empty()) {
            const Candidate chunk = ready_.back();
            ready_.pop_back();
            if (pool_.header(chunk.index).claim(chunk.stamp, loan)) {
                index = chunk.index;
                is_cycling_ = chunk.stamp.is_sample();
                return true;
            }
        }
        return false;
    }

    /// Publishes a loan, for which the writer must have room. `hand_over` must follow. Like
    /// `dropped` it does not allocate: `add` made room for each chunk in both lists.
    [[gnu::always_inline]] void commit(Writer& writer, u32 index, u64 size, u64 time) noexcept {
        // A publisher that dies before the commit leaves a stamp at the head, which a closed
        // channel does not reach.
        const Stamp stamp = Stamp::sample(writer.channel().index, writer.head());
        ChunkHeader& header = pool_.header(index);
        header.usage.store(Usage(size, is_cycling_).bits(), relaxed);
        header.stamp.store(stamp.bits(),
                           release);  // Pairs with a sweep, which then reads the head.
        writer.commit(Content({pool_.number(), index}, size), time);
        // Field by field: copying a whole one would wait for the stores to the ring.
        Candidate& sent = sent_[sent_end_++];
        sent.stamp = stamp;
        sent.index = index;
        sent.pinned = false;
        ++commits_;
    }

    /// Wakes the subscribers, and gets ready for the next loan.
    [[gnu::always_inline]] void hand_over(Writer& writer) noexcept {
        // Before the fence in `wake`, so that these cache misses overlap with the ring's.
        const bool is_due = is_empty() || commits_ >= due_;
        if (is_due) reclaim(writer);
        writer.wake();
        // A batch of large chunks is just one. If a chunk came back the publisher is in a steady
        // cycle, and with two ready its next loan needs no reclaim.
        if (is_due) top_up(is_empty() ? 0 : 2);
    }

    /// For a loan whose header has been dropped.
    void dropped(u32 index) noexcept { ready_.push_back({Stamp::free(), index}); }
    void drop(u32 index) noexcept {
        pool_.header(index).drop();
        dropped(index);
    }

    /// Makes ready the publisher's own chunks that nothing reaches any more. This is the only part
    /// of publishing that reads each subscriber. If there are no new ones, and the unread samples
    /// are a `long_backlog`, it evicts the oldest that only `keep_latest` subscribers wait for.
    void reclaim(Writer& writer, u64 long_backlog = ~u64{0}) noexcept;
    /// If the last `reclaim` has evicted, the chunk that the next would.
    std::optional<u32> next_victim() const noexcept { return next_victim_; }

    /// After `reclaim`: gets the spare chunks that keep reclaims rare. A publisher that batches
    /// looks for more unless half a batch and `spare` are ready.
    void top_up(u32 spare) noexcept;

    // Each of the next three makes more chunks ready, or returns false.

    /// Takes orphans, or else gives memory to more chunks.
    bool expand() noexcept;
    /// Takes any within `reach`, among `most`.
    bool gather(Reach reach, u32 most = ~0U) noexcept;
    bool add(const FreeChunks& freed) noexcept;

    /// Why the last `expand` failed, as an `errno` value, or 0 if the pool is just at its count.
    int shortage() const noexcept { return shortage_; }

private:
    /// Spare chunks cost nothing in a pool that does not shrink.
    bool is_batching() const noexcept { return pace_.is_fast() || !pool_.geometry().shrinks(); }
    /// How many chunks to look for at once.
    u32 step() const noexcept;
    bool may_grow_spares() const noexcept;
    void forget_sent(const Candidate* up_to) noexcept;

    const Tables& tables_;
    const Pool& pool_;
    std::vector<Candidate> ready_;
    std::vector<Candidate> sent_;  ///< Oldest first, from `sent_begin_` to `sent_end_`.
    std::size_t sent_begin_ = 0;
    std::size_t sent_end_ = 0;
    u64 commits_ = 0;
    u64 due_ = 0;     ///< The commit at which to reclaim even if chunks are ready.
    u32 pinned_ = 0;  ///< How many of the first in `sent_` only a pin kept, at the last reclaim.
    std::optional<u32> next_victim_;
    u32 batch_;
    u32 subscribers_ = 0;   ///< That `batch_` is for.
    u32 top_up_pause_ = 0;  ///< Reclaims left before the next try.
    u32 top_up_failures_ = 0;
    int shortage_ = 0;
    bool is_cycling_ = false;  ///< Whether the last claim was of a chunk that had been in use.
    bool has_had_spare_ = false;
    Pace pace_;
    Stamp tender_;
};

}  // namespace floe::detail
