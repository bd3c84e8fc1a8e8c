// What a loan takes from others when its pools or /dev/shm are full.

#include "core/topic/chunk_search.hpp"
#include "platform/backend.hpp"

namespace floe::detail {

using namespace std::chrono_literals;

bool ChunkSupply::Search::is_ignored() noexcept {
    const Survey found = writer_.refresh();
    return found.hindmost < excess(found.head, 1) && found.spared >= found.head &&
           !writer_.is_streaming();
}

bool ChunkSupply::Search::reuse_own() noexcept {
    if (supply_.starved_loans_ == 0 || record_.is_starved.load(relaxed) == 0) return false;
    --supply_.starved_loans_;
    if (!is_ignored()) return false;
    const auto large_enough = [this](u32 /*segment*/, ChunkRef chunk) -> const Pool* {
        const ChunkCache* cache =
            chunk.pool() < Segment::no_pool ? supply_.cache(chunk.pool()) : nullptr;
        if (cache == nullptr) return nullptr;
        const Geometry& other = cache->pool().geometry();
        const u64 padding = excess(geometry_.alignment(), other.alignment());
        return other.size() >= geometry_.size() + padding ? &cache->pool() : nullptr;
    };
    for (u32 pool = first_; pool != Segment::no_pool; pool = segment_.after(pool)) {
        if (large_enough(0, {pool, 0}) == nullptr) continue;
        supply_.cache(pool)->reclaim(writer_);
        if (claim(*supply_.cache(pool))) return true;
    }
    const Victim victim =
        victim_in(tables_, writer_.channel(), {large_enough, 0}, Loss::superseded);
    return victim && take(victim) && claim(*supply_.cache(victim.pool->number()));
}

bool ChunkSupply::Search::use_grace() noexcept {
    const bool is_starved = record_.is_starved.load(relaxed) != 0;
    if (!is_starved && any([](const ChunkCache& cache) { return cache.pool().has_reserves(); })) {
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

void ChunkSupply::Search::note(const Victim& victim) const noexcept {
    record_.victim.store(victim.channel.index, relaxed);
    record_.longest.store(victim.loss == Loss::last_of_open ? 0 : static_cast<u32>(victim.backlog),
                          relaxed);
}

bool ChunkSupply::Search::take(const Victim& victim) const noexcept {
    supply_.cache(victim.pool->number())->add(evict(tables_, victim));
    return true;
}

bool ChunkSupply::Search::press() noexcept {
    relief_.reset();
    if (is_starved_) {
        relief_.emplace(participant_.registration(), participant_.segments(), bytes_needed(),
                        Relief::Loan{&segment_, geometry_.size(), writer_.channel().index});
        if (!std::exchange(has_mended_, true) && relief_->mend().has_changed) return true;
        if (!relief_->could_help()) relief_.reset();
        const bool is_hog = is_ignored();
        if (take_idle(is_hog ? Relief::Spare::all : Relief::Spare::pressed)) return true;
        // All that is left costs samples, and its own are the cheapest.
        if (is_hog && supply_.has_several_sizes_ && !std::exchange(has_tried_own_, true)) {
            supply_.starved_loans_ = steps_for_system_calls;
            record_.is_starved.store(1, relaxed);
            return true;
        }
    }
    // Under lasting pressure the kernel is asked now and then, and always before worse is done.
    if (has_passed(supply_.next_inquiry_) && ask_kernel()) return true;
    if (evict_up_to(Loss::superseded) || ask_kernel()) return true;
    if (is_starved_ && take_idle(Relief::Spare::none)) return true;
    return evict_up_to(is_starved_ ? Loss::last_of_open : Loss::last_of_closed);
}

bool ChunkSupply::Search::take_idle(Relief::Spare spare) noexcept {
    // A chunk of this size needs no system call, so publishers share unless there is a backlog.
    const bool takes_cycled =
        spare == Relief::Spare::none ||
        (spare == Relief::Spare::pressed && (record_.pressed.load(relaxed) == 0 ||
                                             !(choose_victim(tables_, pools_, Loss::superseded) ||
                                               (relief_ && relief_->victim(Loss::superseded)))));
    const bool has_taken = (takes_cycled && take_finished(Reach::anything, ~0U)) ||
                           (relief_ && relief_->take_idle(spare));
    if (has_taken) mark_pressed();
    return has_taken;
}

void ChunkSupply::Search::mark_pressed() const noexcept {
    constexpr u16 ten_seconds_of_rounds = 20;
    any([](const ChunkCache& cache) {
        cache.pool().record().pressed.store(ten_seconds_of_rounds, relaxed);
        return false;
    });
}

u64 ChunkSupply::Search::bytes_needed() const noexcept {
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

bool ChunkSupply::Search::ask_kernel() noexcept {
    if (std::exchange(has_asked_kernel_, true)) return false;
    supply_.next_inquiry_ = deadline_after(10ms);
    return participant_.cleaner().check_all();
}

bool ChunkSupply::Search::evict_up_to(Loss worst) noexcept {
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

void ChunkSupply::Search::grant_grace(const Victim& victim) const noexcept {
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

bool ChunkSupply::Search::wait() noexcept {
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

}  // namespace floe::detail
