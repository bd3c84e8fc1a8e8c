#include "reclaim/sweep.hpp"

#include "protocol/order.hpp"
#include "protocol/window.hpp"

namespace floe::detail {
namespace {

bool is_pinned(const Candidate& chunk) noexcept {
    return chunk.pinned;
}

/// Drops the pinned ones among the chunks from `from` on.
void drop_pinned(const Tables& tables, FreeChunks& freed, u32 from) noexcept {
    Candidate* begin = freed.chunks.data() + from;
    Candidate* end = freed.chunks.data() + freed.count;
    if (std::none_of(begin, end, [](const Candidate& c) { return c.stamp.is_sample(); })) return;
    retire();
    mark_pinned(tables, begin, freed.count - from);
    end = std::remove_if(begin, end, is_pinned);
    freed.count = static_cast<u32>(end - freed.chunks.data());
}

/// Decides which stamps no loan or window reaches, narrowing windows as it meets them.
class RootCheck {
public:
    RootCheck(const Tables& tables, Reach reach) noexcept : tables_(tables), reach_(reach) {}

    bool may_take(Stamp stamp) noexcept {
        if (!stamp.is_loan() && !stamp.is_sample()) return true;
        const Channel channel = tables_.channels[stamp.channel()];
        if (!channel) return true;
        if (stamp.is_loan()) return !is_rooted(stamp, channel, 0);
        // An open publisher will come back for its own, and taking them would only make it sweep.
        if (reach_ == Reach::orphans && channel.tenancy.is_open() &&
            stamp.within(channel->first.load(relaxed), channel->head.load(relaxed) + 1)) {
            return false;
        }
        if (!is_rooted(stamp, channel, channel->tail.load(acquire))) return true;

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
    Reach reach_;
    std::array<Surveyed, 32> surveyed_{};
};

/// Only a hint, which the chunk's stamp confirms.
ChunkRef chunk_of(const Ring& ring, u64 sequence) noexcept {
    return ring.content_of(sequence).value_or(Content(0)).chunk();
}

struct Victim {
    Channel channel;
    u64 sequence = 0;
    Candidate chunk;
    u64 backlog = 0;             ///< It, and the channel's samples after it.
    bool is_superseded = false;  ///< Whether its topic keeps a newer sample.
};

bool has_later_sibling(const Tables& tables, const Channel& channel) noexcept {
    bool found = false;
    tables.for_each_sibling(channel, [&](const Channel& other) {
        found = found || (other->head.load(relaxed) != other->first.load(relaxed) &&
                          last_sent(tables, channel) < last_sent(tables, other) &&
                          !survey(tables, other).is_drained());
    });
    return found;
}

/// Whether `one` is to be evicted rather than `other`.
bool goes_first(const Tables& tables, const Victim& one, const Victim& other) noexcept {
    if (one.backlog != other.backlog) return one.backlog > other.backlog;
    if (one.is_superseded != other.is_superseded) return one.is_superseded;
    return last_sent(tables, one.channel) < last_sent(tables, other.channel);
}

/// The channel's oldest sample below `bound` that is in the pool and that nobody holds. Evicting a
/// held one would lose it to other subscribers and free nothing.
bool find_victim(const Tables& tables, const Pool& pool, u64 tail, u64 bound,
                 Victim& victim) noexcept {
    const Ring ring(tables.heap, *victim.channel.entry);
    if (!ring) return false;
    for (u64 sequence = tail; sequence < bound && sequence - tail < ring.length(); ++sequence) {
        const ChunkRef chunk = chunk_of(ring, sequence);
        if (chunk.pool() != pool.number()) continue;
        victim.sequence = sequence;
        victim.chunk = {Stamp::sample(victim.channel.index, sequence), chunk.index()};
        mark_pinned(tables, victim.channel, &victim.chunk, 1);
        if (!victim.chunk.pinned && pool.has(chunk.index())) return true;
    }
    return false;
}

}  // namespace

FreeChunks sweep(const Tables& tables, const Pool& pool, Reach reach, u32 wanted) noexcept {
    constexpr u32 orphan_search = 256;
    const u32 issued = pool.issued();
    FreeChunks freed;
    if (issued == 0) return freed;

    RootCheck roots(tables, reach);
    u32 index = pool.record().rover.load(relaxed) % issued;
    u32 left = reach == Reach::orphans ? std::min(issued, orphan_search) : issued;
    // Where free chunks are few, it settles for the first that it finds.
    const u32 enough = left - std::min(left, orphan_search);
    u32 few = 1;
    const auto goes_on = [&] { return left != 0 && freed.count < (left > enough ? wanted : few); };
    while (goes_on()) {
        const u32 checked = freed.count;
        for (; goes_on(); --left) {
            // Pairs with the stamp's writer, so that its channel is at least as new as the stamp.
            const Stamp stamp(pool.header(index).stamp.load(acquire));
            if (roots.may_take(stamp)) freed.chunks[freed.count++] = {stamp, index};
            index = index + 1 == issued ? 0 : index + 1;
        }
        drop_pinned(tables, freed, checked);
        // Reading all pins is dear, so where many chunks are held it asks about more at once.
        if (freed.count == 0) few = std::min(2 * few, wanted);
    }
    pool.record().rover.store(index, relaxed);
    return freed;
}

FreeChunks scan_rings(const Tables& tables, u32 segment, const Pool& pool, u32 wanted) noexcept {
    constexpr u32 most_visits = 64;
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
            const ChunkRef chunk = chunk_of(ring, sequence);
            const Stamp stamp = Stamp::sample(channel.index, sequence);
            if (chunk.pool() == pool.number() && pool.has(chunk.index()) &&
                pool.header(chunk.index()).stamp.load(acquire) == stamp.bits()) {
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

bool evict(const Tables& tables, u32 segment, const Pool& pool, FreeChunks& freed) noexcept {
    Victim best;
    tables.channels.for_each([&](const Channel& channel) {
        if (channel->segment.load(relaxed) != segment) return;
        if (channel->tail.load(relaxed) >= channel->head.load(relaxed)) return;
        const Survey found = survey(tables, channel);
        const u64 tail = raise_tail(channel, found.needed);
        const u64 bound = std::min(found.spared, found.head - (channel.tenancy.is_open() ? 1 : 0));
        Victim victim{channel, 0, {}};
        if (excess(found.head, tail) < best.backlog ||
            !find_victim(tables, pool, tail, bound, victim))
            return;
        victim.backlog = excess(found.head, victim.sequence);
        victim.is_superseded = victim.backlog > 1 || has_later_sibling(tables, channel);
        if (best.backlog == 0 || goes_first(tables, victim, best)) best = victim;
    });
    if (best.backlog == 0) return false;
    raise_tail(best.channel, best.sequence + 1);
    freed.chunks[0] = best.chunk;
    freed.count = 1;
    drop_pinned(tables, freed, 0);
    return true;
}

}  // namespace floe::detail
