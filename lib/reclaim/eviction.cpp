#include "reclaim/eviction.hpp"

#include "protocol/order.hpp"
#include "protocol/window.hpp"

namespace floe::detail {
namespace {

bool has_later_sibling(const Tables& tables, const Channel& channel) noexcept {
    bool found = false;
    tables.for_each_sibling(channel, [&](const Channel& other) {
        found = found || (other->head.load(relaxed) != other->first.load(relaxed) &&
                          last_sent(tables, channel) < last_sent(tables, other) &&
                          !survey(tables, other).is_drained());
    });
    return found;
}

Loss loss_of_last(const Tables& tables, const Channel& channel) noexcept {
    if (channel.tenancy.is_open()) return Loss::last_of_open;
    return has_later_sibling(tables, channel) ? Loss::superseded : Loss::last_of_closed;
}

/// Whether `one` is to be evicted rather than `other`.
bool goes_first(const Tables& tables, const Victim& one, const Victim& other) noexcept {
    if (one.loss != other.loss) return one.loss < other.loss;
    if (one.weight() != other.weight()) return one.weight() > other.weight();
    return last_sent(tables, one.channel) < last_sent(tables, other.channel);
}

Candidate chunk_of(const Victim& victim) noexcept {
    return {Stamp::sample(victim.channel.index, victim.sequence), victim.index};
}

}  // namespace

Victim victim_in(const Tables& tables, const Channel& channel, const PoolSet& pools,
                 Loss worst) noexcept {
    const Ring ring(tables.heap, *channel.entry);
    if (!ring) return {};
    const u32 segment = channel->segment.load(relaxed);
    const Survey found = survey(tables, channel);
    const u64 tail = raise_tail(channel, found.needed);
    const u64 bound = std::min({found.spared, found.head, tail + ring.length()});
    for (u64 sequence = tail; sequence < bound; ++sequence) {
        const ChunkRef chunk = ring.chunk_of(sequence);
        const Pool* pool = chunk.bits() != 0 ? pools.find(segment, chunk) : nullptr;
        if (pool == nullptr || !pool->has(chunk.index())) continue;
        const u64 backlog = found.head - sequence;
        const Loss loss = backlog > 1 ? Loss::superseded : loss_of_last(tables, channel);
        if (loss > worst) break;
        const u64 evictable = std::clamp<u64>(backlog - 1, 1, bound - sequence);
        const Victim victim{pool, channel, sequence, chunk.index(), backlog, evictable, loss};
        // Evicting a held one would lose it to other subscribers, and free nothing.
        Candidate candidate = chunk_of(victim);
        mark_pinned(tables, channel, &candidate, 1);
        if (!candidate.pinned) return victim;
    }
    return {};
}

Victim choose_victim(const Tables& tables, const PoolSet& pools, Loss worst) noexcept {
    Victim best;
    tables.channels.for_each([&](const Channel& channel) {
        const u64 most = excess(channel->head.load(relaxed), channel->tail.load(relaxed));
        if (most == 0) return;
        if (best.loss == Loss::superseded && most * pools.longest_stride < best.weight()) return;
        const Victim victim = victim_in(tables, channel, pools, worst);
        if (victim && (!best || goes_first(tables, victim, best))) best = victim;
    });
    return best;
}

FreeChunks evict(const Tables& tables, const Victim& victim) noexcept {
    raise_tail(victim.channel, victim.sequence + 1);
    retire();
    FreeChunks freed;
    Candidate& chunk = freed.chunks[0] = chunk_of(victim);
    mark_pinned(tables, victim.channel, &chunk, 1);
    // The links of a closed channel may be gone while its samples are still held.
    if (!victim.channel.row->tenancy.load().is_open() || !victim.channel.same_tenant()) {
        mark_pinned(tables, &chunk, 1);
    }
    freed.count = chunk.pinned ? 0 : 1;
    return freed;
}

void evict_many(const Victim& victim, u64 count) noexcept {
    raise_tail(victim.channel, victim.sequence + std::min(count, victim.evictable));
}

}  // namespace floe::detail
