#include "memory/keeper.hpp"

#include <mutex>

namespace floe::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto between_rounds = 500ms;
constexpr auto slice = 2ms;

}  // namespace

Keeper::Keeper(const Registration& registration, Segments& segments)
    : registration_(registration), segments_(segments), watches_(segments.config().pools.size()) {}

Deadline Keeper::work() noexcept {
    const Deadline now = Clock::now();
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || now < due_) return now + between_rounds / 2;
    try {
        watches_.resize(segments_.config().pools.size());
    } catch (const std::bad_alloc&) {  // The new pools wait for the next call.
    }

    bool has_more = false;
    const PoolRecord* const records = &registration_.registry().pool_record(0);
    segments_.any_to_tend([&](Segment& segment, u32 number) {
        const auto at = static_cast<std::size_t>(&segment.record(number) - records);
        if (at >= watches_.size()) return false;
        Watch& watch = watches_[at];
        if (!watch.next) start_if_due(segment, number, watch, now);
        if (watch.next) go_on(*segment.mapped(number), watch, now + slice);
        has_more = has_more || watch.next;
        return false;
    });
    segments_.unmap_cold();
    due_ = has_more ? now : now + 50ms;
    // A thread of real-time priority must not keep its core for a whole round.
    return now + (has_more ? 2 * slice : between_rounds / 2);
}

void Keeper::start_if_due(Segment& segment, u32 number, Watch& watch, Deadline now) noexcept {
    PoolRecord& record = segment.record(number);
    u32 rounds = record.rounds.load(relaxed);
    if (rounds != watch.rounds || watch.since == Deadline()) {
        watch = {rounds, now};
        if (rounds != 0) return;
    }
    // One that has the pool open already comes first.
    const auto wait = segment.mapped(number) == nullptr ? 1200ms
                      : watch.is_keeper                 ? between_rounds
                      : rounds != 0                     ? 900ms
                                                        : 0ms;
    const Clock::duration elapsed = now - watch.since;
    if (elapsed < wait) return;
    watch.since = now;
    const auto mapped = segment.pool(number);
    if (!mapped || !(*mapped)->object().has_descriptor() ||
        !record.rounds.compare_exchange_strong(rounds, rounds + 1, relaxed)) {
        return;
    }
    // A chunk may have become idle just now, so a keeper that was stopped counts only a little.
    const auto most = std::max<Clock::duration>(2s, 2 * segments_.config().config.heartbeat);
    watch = {rounds + 1, now, true, 0, static_cast<u32>(in_milliseconds(std::min(elapsed, most)))};

    const Pool& pool = **mapped;
    mend(registration_, pool);
    if (record.is_starved.load(relaxed) != 0) end_starvation(pool.object().room());
    record.credit.store(0, relaxed);
    if (const u16 left = record.pressed.load(relaxed))
        record.pressed.store(static_cast<u16>(left - 1), relaxed);
}

void Keeper::go_on(const Pool& pool, Watch& watch, Deadline until) noexcept {
    constexpr u64 bytes_at_once = 8 << 20;
    const Tables& tables = registration_.registry().tables();
    u32 first = *watch.next;
    bool has_unused = false;
    for (bool is_first = true; first < pool.issued() && (is_first || !has_passed(until));
         is_first = false) {
        const Stretch stretch(tables, pool, first, Reach::anything, true);
        if (!std::exchange(watch.is_aged, true)) stretch.age(watch.elapsed_ms);
        has_unused = has_unused || stretch.idle_bytes(unused_ms) != 0;
        if (stretch.cool(tender_stamp(registration_), patience_ms, bytes_at_once) < bytes_at_once) {
            first += Stretch::length;
            watch.is_aged = false;
        }
    }
    watch.next = first < pool.issued() ? std::optional(first) : std::nullopt;

    if (has_unused) end_starvation(~u64{0});
}

/// Loans that evict for want of memory are to search again, if a slab of theirs fits in `room`.
void Keeper::end_starvation(u64 room) const noexcept {
    segments_.any_to_tend([&](Segment& segment, u32 number) {
        PoolRecord& record = segment.record(number);
        if (record.is_starved.load(relaxed) != 0 && segment.geometry(number).slab_bytes() <= room) {
            record.is_starved.store(0, relaxed);
            record.grace.store(0, relaxed);
        }
        return false;
    });
}

}  // namespace floe::detail
