// How far a loan goes for a chunk when it has none ready.

#include <cerrno>

#include "core/topic/chunk_supply.hpp"
#include "core/topic/shortage.hpp"
#include "memory/relief.hpp"
#include "platform/backend.hpp"

namespace floe::detail {

using namespace std::chrono_literals;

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
          // A sweep sees each chunk at another moment, so in a small busy pool it can miss them
          // all.
          sweeps_left_(record_.issued.load(relaxed) > 4096 ? 1
                       : geometry_.shrinks()               ? 2
                                                           : 3) {}

    Result<ChunkRef> run() noexcept {
        open_added();
        // Each further round means that another publisher claimed what this one had found.
        constexpr int most_rounds = 10'000;
        for (int round = 0; round < most_rounds; ++round) {
            grace_ = record_.grace.load(relaxed);
            if (any([this](ChunkCache& cache) { return claim(cache); }) || reuse_own())
                return claimed_;
            const bool goes_on = (grace_ != 0 ? use_grace() : take_back(no_backlog)) ||
                                 look_around() || press() || wait();
            if (!goes_on) break;
        }
        record_.failed_loans.fetch_add(1, relaxed);
        if (unopened_) return *unopened_;
        return explain_shortage(participant_, segment_, first_, shortage(), supply_.subject_);
    }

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

    bool claim(ChunkCache& cache) noexcept {
        u32 index = 0;
        if (!cache.claim(writer_.loan_stamp(), index)) return false;
        claimed_ = ChunkRef(cache.pool().number(), index);
        return true;
    }

    /// Whether a `keep_latest` subscriber has fallen behind, and nothing else needs the samples.
    bool is_ignored() noexcept {
        const Survey found = writer_.refresh();
        return found.hindmost < excess(found.head, 1) && found.spared >= found.head &&
               !writer_.is_streaming();
    }

    /// Slices of changing sizes that nobody reads would move memory between the pools for ever. So
    /// while it is short, their publisher takes any chunk of its own that is large enough.
    bool reuse_own() noexcept {
        if (supply_.starved_loans_ == 0 || !supply_.has_several_sizes_) return false;
        --supply_.starved_loans_;
        if (!is_ignored()) return false;
        for (u32 pool = first_; pool != Segment::no_pool; pool = segment_.after(pool)) {
            ChunkCache* cache = supply_.cache(pool);
            if (cache == nullptr) continue;
            cache->reclaim(writer_);
            if (claim(*cache)) return true;
        }
        const auto large_enough = [this](u32 /*segment*/, ChunkRef chunk) -> const Pool* {
            const ChunkCache* cache =
                chunk.pool() < Segment::no_pool ? supply_.cache(chunk.pool()) : nullptr;
            return cache != nullptr && cache->pool().geometry().size() >= geometry_.size()
                       ? &cache->pool()
                       : nullptr;
        };
        const Victim victim =
            victim_in(tables_, writer_.channel(), {large_enough, 0}, Loss::superseded);
        return victim && take(victim) && claim(*supply_.cache(victim.pool->number()));
    }

    void open_added() noexcept {
        for (u32 pool = first_; pool != Segment::no_pool; pool = segment_.next_alike(pool)) {
            if (supply_.cache(pool) != nullptr) continue;
            if (const auto opened = supply_.open(pool); !opened) unopened_ = opened.error();
        }
    }

    const Pool* find(u32 segment, u32 number) const noexcept {
        if (segment != supply_.segment_index_ || number >= Segment::no_pool) return nullptr;
        const ChunkCache* cache = supply_.cache(number);
        const bool is_alike =
            cache != nullptr && cache->pool().geometry().size() == geometry_.size();
        return is_alike ? &cache->pool() : nullptr;
    }

    int shortage() const noexcept {
        int reason = 0;
        any([&](const ChunkCache& cache) { return (reason = cache.shortage()) != 0; });
        return reason;
    }

    /// What this publisher's subscribers have finished with. See `ChunkCache::reclaim`.
    bool take_back(u64 long_backlog) noexcept {
        return any([&](ChunkCache& cache) {
            cache.reclaim(writer_, long_backlog);
            // One for this loan, and one so that the next finds its chunk ready.
            if (!cache.is_empty() && grace_ == 0) cache.top_up(2);
            return !cache.is_empty();
        });
    }

    /// What nobody uses in these pools.
    bool look_around() noexcept {
        if (any([](ChunkCache& cache) { return cache.expand(); })) return true;
        const int reason = shortage();
        is_starved_ = geometry_.shrinks() && (reason == ENOSPC || reason == ENOMEM);
        return take_finished(is_starved_ ? Reach::uncycled : Reach::anything, ~0U);
    }

    /// What other open channels have finished with, by their rings or among `most` chunks.
    bool take_finished(Reach reach, u32 most) noexcept {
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

    /// While stopped subscribers keep the pools full, a search would find nothing at every loan. So
    /// after one such, loans go straight to evicting, and only now and then sample the rest.
    bool use_grace() noexcept {
        const bool is_starved = record_.is_starved.load(relaxed) != 0;
        if (!is_starved &&
            any([](const ChunkCache& cache) { return cache.pool().has_reserves(); })) {
            record_.grace.store(0, relaxed);
            return true;
        }
        if (grace_ % 16 == 0 && (take_back(no_backlog) ||
                                 take_finished(is_starved ? Reach::uncycled : Reach::anything, 16)))
            return true;
        record_.grace.store(grace_ - 1, relaxed);

        // Its own backlog will do if that is nearly the longest. The newest sample is none, unless
        // memory is short and nothing else was left.
        const u32 longest = record_.longest.load(relaxed);
        const bool takes_newest = longest == 0 && is_starved;
        const u64 nearly = std::max<u64>(excess(longest, 1 + longest / 8), takes_newest ? 1 : 2);
        if (take_back(nearly)) return true;
        const Channel known = tables_.channels[record_.victim.load(relaxed)];
        Victim victim = known ? victim_in(tables_, known, pools_, Loss::superseded) : Victim();
        if (victim.backlog < nearly) {
            victim = choose_victim(tables_, pools_, Loss::superseded);
            if (victim) note(victim);
        }
        if (victim) return take(victim);
        record_.grace.store(0, relaxed);
        return false;
    }

    void note(const Victim& victim) const noexcept {
        record_.victim.store(victim.channel.index, relaxed);
        record_.longest.store(
            victim.loss == Loss::last_of_open ? 0 : static_cast<u32>(victim.backlog), relaxed);
    }

    bool take(const Victim& victim) const noexcept {
        supply_.cache(victim.pool->number())->add(evict(tables_, victim));
        return true;
    }

    /// Takes from others, in the order of the harm that it does.
    bool press() noexcept {
        relief_.reset();
        if (is_starved_) {
            relief_.emplace(participant_.registration(), participant_.segments(), bytes_needed(),
                            Relief::Loan{&segment_, geometry_.size(), writer_.channel().index});
            if (!std::exchange(has_mended_, true) && relief_->mend().has_changed) return true;
            if (!relief_->could_help()) relief_.reset();
            const bool is_hog = is_ignored();
            if (take_idle(is_hog ? Relief::Spare::all : Relief::Spare::pressed)) return true;
            // All that is left costs samples, and its own are the cheapest.
            if (is_hog) supply_.starved_loans_ = steps_for_system_calls;
            if (is_hog && !std::exchange(has_tried_own_, true)) return true;
        }
        // Under lasting pressure the kernel is asked now and then, and always before worse is done.
        if (has_passed(supply_.next_inquiry_) && ask_kernel()) return true;
        if (evict_up_to(Loss::superseded) || ask_kernel()) return true;
        if (is_starved_ && take_idle(Relief::Spare::none)) return true;
        return evict_up_to(is_starved_ ? Loss::last_of_open : Loss::last_of_closed);
    }

    bool take_idle(Relief::Spare spare) noexcept {
        // A chunk of its own size needs no system call, so that is shared unless there is a
        // backlog.
        const bool takes_cycled =
            spare == Relief::Spare::none || (spare == Relief::Spare::pressed &&
                                             (record_.pressed.load(relaxed) == 0 ||
                                              !(choose_victim(tables_, pools_, Loss::superseded) ||
                                                (relief_ && relief_->victim(Loss::superseded)))));
        const bool has_taken = (takes_cycled && take_finished(Reach::anything, ~0U)) ||
                               (relief_ && relief_->take_idle(spare));
        if (has_taken) mark_pressed();
        return has_taken;
    }

    void mark_pressed() const noexcept {
        constexpr u16 ten_seconds_of_rounds = 20;
        any([](const ChunkCache& cache) {
            cache.pool().record().pressed.store(ten_seconds_of_rounds, relaxed);
            return false;
        });
    }

    /// For one more slab. A new one may need a page for its headers too.
    u64 bytes_needed() const noexcept {
        const u64 page = backend::return_unit();
        u64 bytes = geometry_.slab_bytes();
        any([&](const ChunkCache& cache) {
            const Pool& pool = cache.pool();
            const u32 issued = pool.issued();
            const bool is_new = pool.record().first_cold.load(relaxed) >= issued;
            if (cache.shortage() != 0 && is_new && pool.geometry().header(issued) % page == 0)
                bytes += page;
            return cache.shortage() != 0;
        });
        return bytes;
    }

    bool ask_kernel() noexcept {
        if (std::exchange(has_asked_kernel_, true)) return false;
        supply_.next_inquiry_ = deadline_after(10ms);
        return participant_.cleaner().check_all();
    }

    bool evict_up_to(Loss worst) noexcept {
        Victim near = choose_victim(tables_, pools_, worst);
        if (near && near.loss == Loss::last_of_open) {
            // This loan is about to supersede its own.
            if (const Victim own = victim_in(tables_, writer_.channel(), pools_, worst)) near = own;
        }
        // Moving memory between pools takes system calls, so it needs a clear reason.
        const Victim far = relief_ ? relief_->victim(worst) : Victim();
        if (far &&
            (!near || far.loss < near.loss ||
             (far.backlog > 1 && far.channel.index != near.channel.index &&
              far.weight() > 2 * near.weight() && far.pool->record().pressed.load(relaxed) == 0))) {
            mark_pressed();
            if (relief_->evict(far.loss)) return true;
        }
        if (!near) return false;
        if (near.backlog > 1 || near.channel.index == writer_.channel().index) grant_grace(near);
        return take(near);
    }

    /// For as many loans as this search has had steps, so that each pays for about one.
    void grant_grace(const Victim& victim) const noexcept {
        constexpr u64 steps_of_a_loan = 8;
        u64 steps = tables_.channels.size() + (is_starved_ ? steps_for_system_calls : 0);
        const auto count = [&](const Segment& segment, u32 number) {
            steps += segment.record(number).issued.load(relaxed);
            return false;
        };
        any([&](const ChunkCache& cache) { return count(segment_, cache.pool().number()); });
        if (is_starved_) participant_.segments().any_to_tend(count);
        note(victim);
        record_.is_starved.store(is_starved_ ? 1 : 0, relaxed);
        record_.grace.store(static_cast<u32>(excess(steps, steps_of_a_loan)), relaxed);
    }

    /// The last chances. A slab that another participant is tending is on its way back.
    bool wait() noexcept {
        if (--sweeps_left_ > 0) return true;
        if (!geometry_.shrinks() || has_passed(patience_)) return false;
        const Relief relief(participant_.registration(), participant_.segments(), 0);
        const Mended found = relief.mend();
        if (patience_ == never) patience_ = deadline_after(100ms);
        const bool has_tender = found.tender && !participant_.is_silent(*found.tender);
        if (has_tender) nap(patience_);
        // It gives up only after a whole search in which no slab has come back.
        return std::exchange(returns_, has_tender ? std::nullopt : std::optional(found.returns)) !=
                   found.returns ||
               has_tender || found.has_changed;
    }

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

Result<ChunkRef> ChunkSupply::search(u32 pool, Writer& writer) noexcept {
    return Search(*this, pool, writer).run();
}

}  // namespace floe::detail
