#pragma once

#include "core/topic/chunk_supply.hpp"
#include "memory/relief.hpp"

namespace floe::detail {

/// One loan's search among the pools of one size. Each step that returns true has changed
/// something, so that a chunk may be ready or come with the next try.
class ChunkSupply::Search {
public:
    Search(ChunkSupply& supply, u32 first, Writer& writer) noexcept
        : supply_(supply),
          participant_(supply.participant_),
          tables_(participant_.tables()),
          segment_(supply.segment_),
          first_(first),
          geometry_(segment_.geometry(first)),
          record_(segment_.record(first)),
          writer_(writer),
          pools_{[this](u32 segment, ChunkRef chunk) { return find(segment, chunk.pool()); },
                 geometry_.stride()},
          // A sweep sees each chunk at another moment, so in a small busy pool it can miss all.
          sweeps_left_(record_.issued.load(relaxed) > 4096 ? 1
                       : geometry_.shrinks()               ? 2
                                                           : 3) {}

    Result<ChunkRef> run() noexcept;

private:
    static constexpr u64 no_backlog = ~u64{0};
    static constexpr u32 steps_for_system_calls = 1024;  ///< See `grant_grace`.

    template <class Visit>
    bool any(Visit visit) const {
        for (u32 pool = first_; pool != Segment::no_pool; pool = segment_.next_alike(pool)) {
            if (supply_.cache(pool) != nullptr && visit(*supply_.cache(pool))) return true;
        }
        return false;
    }

    bool claim(ChunkCache& cache) noexcept;
    void open_added() noexcept;
    const Pool* find(u32 segment, u32 number) const noexcept;
    int shortage() const noexcept;
    /// What this publisher's subscribers have finished with. See `ChunkCache::reclaim`.
    bool take_back(u64 long_backlog) noexcept;
    /// What nobody uses in these pools.
    bool look_around() noexcept;
    /// What other open channels have finished with, by their rings or among `most` chunks.
    bool take_finished(Reach reach, u32 most) noexcept;

    // The rest is in chunk_pressure.cpp.

    /// While stopped subscribers keep the pools full, a search would find nothing at every loan. So
    /// after one such, loans go straight to evicting, and only now and then sample the rest.
    bool use_grace() noexcept;
    void note(const Victim& victim) const noexcept;
    bool take(const Victim& victim) const noexcept;
    /// Whether a `keep_latest` subscriber has fallen behind, and nothing else needs the samples.
    bool is_ignored() noexcept;
    /// Slices of changing sizes that nobody reads would move memory between the pools for ever. So
    /// while it is short, their publisher takes any chunk of its own that is large enough.
    bool reuse_own() noexcept;
    /// Takes from others, in the order of the harm that it does.
    bool press() noexcept;
    bool take_idle(Relief::Spare spare) noexcept;
    void mark_pressed() const noexcept;
    /// For one more slab. A new one may need a page for its headers too.
    u64 bytes_needed() const noexcept;
    bool ask_kernel() noexcept;
    bool evict_up_to(Loss worst) noexcept;
    /// For as many loans as this search has had steps, so that each pays for about one.
    void grant_grace(const Victim& victim) const noexcept;
    /// The last chances. A slab that another participant is tending is on its way back.
    bool wait() noexcept;

    ChunkSupply& supply_;
    ParticipantCore& participant_;
    const Tables& tables_;
    Segment& segment_;
    u32 first_;
    const Geometry& geometry_;
    PoolRecord& record_;  ///< The first pool's, which speaks for all.
    Writer& writer_;
    const PoolSet pools_;
    std::optional<Relief> relief_;  ///< While memory is short, and other pools could give enough.
    std::optional<Error> unopened_;
    ChunkRef claimed_;
    u32 grace_ = 0;
    int sweeps_left_;
    Deadline patience_ = never;
    std::optional<u32> returns_;  ///< Of all pools, at the last `wait` that saw no tender.
    bool is_starved_ = false;
    bool has_tried_own_ = false;
    bool has_mended_ = false;
    bool has_asked_kernel_ = false;
};

}  // namespace floe::detail
