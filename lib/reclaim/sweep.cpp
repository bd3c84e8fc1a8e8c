#include "reclaim/sweep.hpp"

#include "protocol/ring.hpp"
#include "protocol/window.hpp"

namespace floe::detail {
namespace {

bool is_pinned(const Candidate& chunk) noexcept {
    return chunk.pinned;
}

/// Drops the pinned ones among the chunks, and returns how many are left.
u32 drop_pinned(const Tables& tables, Candidate* begin, u32 count) noexcept {
    Candidate* end = begin + count;
    if (std::none_of(begin, end, [](const Candidate& c) { return c.stamp.is_sample(); })) {
        return count;
    }
    retire();
    mark_pinned(tables, begin, count);
    return static_cast<u32>(std::remove_if(begin, end, is_pinned) - begin);
}

/// Decides which stamps no loan or window reaches, narrowing windows as it meets them.
class RootCheck {
public:
    RootCheck(const Tables& tables, const Pool& pool, Scope scope) noexcept
        : tables_(tables), pool_(pool), reach_(scope.reach), own_(scope.own) {}

    bool may_take(Stamp stamp, u32 index) noexcept {
        if (!stamp.is_loan() && !stamp.is_sample())
            return !pool_.geometry().shrinks() || !(stamp.is_cold() || stamp.is_tended());
        const Channel channel = tables_.channels[stamp.channel()];
        if (!channel) return true;
        if (stamp.is_loan()) return !is_rooted(stamp, channel, 0);
        // An open publisher will come back for its own, and taking them would only make it sweep.
        const bool is_spared = reach_ == Reach::orphans ||
                               (reach_ == Reach::uncycled && channel.index != own_ &&
                                Usage(pool_.header(index).usage.load(relaxed)).is_in_cycle());
        if (is_spared && channel.tenancy.is_open() &&
            stamp.within(channel->first.load(relaxed), channel->head.load(relaxed) + 1)) {
            return false;
        }
        if (!is_rooted(stamp, channel, channel->tail.load(acquire))) return true;
        if (reach_ == Reach::unread)
            return !is_rooted(stamp, channel, survey(tables_, channel).spared);

        Surveyed& last = surveyed_[channel.index % surveyed_.size()];
        if (last.channel == channel.index && stamp.within(last.tail, last.head)) return false;
        const Survey found = survey(tables_, channel);
        last = {channel.index, raise_tail(channel, found.needed), found.head};
        return !is_rooted(stamp, channel, last.tail);
    }

private:
    struct Surveyed {
        u32 channel;
        u64 tail;
        u64 head;
    };

    const Tables& tables_;
    const Pool& pool_;
    Reach reach_;
    u32 own_;
    std::array<Surveyed, 32> surveyed_{};
};

}  // namespace

FreeChunks sweep(const Tables& tables, const Pool& pool, Reach reach, u32 wanted,
                 u32 most) noexcept {
    const u32 issued = pool.issued();
    FreeChunks freed;
    if (issued == 0) return freed;

    RootCheck roots(tables, pool, reach);
    u32 index = pool.record().rover.load(relaxed) % issued;
    u32 left = std::min(issued, most);
    // Where free chunks are few, it settles for the first that it finds.
    const u32 enough = left - std::min(left, short_sweep);
    u32 few = 1;
    const auto goes_on = [&] { return left != 0 && freed.count < (left > enough ? wanted : few); };
    while (goes_on()) {
        const u32 checked = freed.count;
        for (; goes_on(); --left) {
            const Stamp stamp = pool.stamp(index);
            if (roots.may_take(stamp, index)) freed.chunks[freed.count++] = {stamp, index};
            index = index + 1 == issued ? 0 : index + 1;
        }
        freed.count =
            checked + drop_pinned(tables, freed.chunks.data() + checked, freed.count - checked);
        // Reading all pins is dear, so where many chunks are held it asks about more at once.
        if (freed.count == 0) few = std::min(2 * few, wanted);
    }
    // What one short-lived publisher has taken, the next will find there again.
    if (reach == Reach::orphans && freed.count == 1) index = freed.chunks[0].index;
    pool.record().rover.store(index, relaxed);
    return freed;
}

u32 select(const Tables& tables, const Pool& pool, Scope scope, Candidate* chunks,
           u32 count) noexcept {
    RootCheck roots(tables, pool, scope);
    const Candidate* end = std::remove_if(chunks, chunks + count, [&](const Candidate& one) {
        return !roots.may_take(one.stamp, one.index);
    });
    return drop_pinned(tables, chunks, static_cast<u32>(end - chunks));
}

FreeChunks scan_rings(const Tables& tables, u32 segment, const Pool& pool, u32 wanted,
                      u32 most_visits) noexcept {
    const u32 count = tables.channels.size();
    FreeChunks freed;
    for (u32 visits = std::min(count, most_visits); visits != 0 && freed.count == 0; --visits) {
        const Channel channel =
            tables.channels[pool.record().next_ring.fetch_add(1, relaxed) % count];
        if (!channel || !channel.tenancy.is_open() || channel->segment.load(relaxed) != segment) {
            continue;
        }
        const Ring ring(tables.heap, *channel.entry);
        if (!ring) continue;
        const Survey found = survey(tables, channel);
        u64 sequence = std::max(found.tail, excess(found.head, ring.length()));
        for (const u64 end = std::min(found.needed, found.head);
             sequence < end && freed.count < wanted; ++sequence) {
            const ChunkRef chunk = ring.chunk_of(sequence);
            const Stamp stamp = Stamp::sample(channel.index, sequence);
            if (chunk.pool() == pool.number() && pool.has(chunk.index()) &&
                pool.stamp(chunk.index()).bits() == stamp.bits()) {
                freed.chunks[freed.count++] = {stamp, chunk.index()};
            }
        }
        raise_tail(channel, std::min(sequence, found.needed));
        retire();
        Candidate* begin = freed.chunks.data();
        mark_pinned(tables, channel, begin, freed.count);
        freed.count =
            static_cast<u32>(std::remove_if(begin, begin + freed.count, is_pinned) - begin);
        // The links of a closed channel may be gone while its samples are still held.
        if (channel.row->tenancy.load() != channel.tenancy) freed.count = 0;
    }
    return freed;
}

}  // namespace floe::detail
