#include "protocol/window.hpp"

#include "protocol/ring.hpp"

namespace floe::detail {

Survey survey(const Tables& tables, const Channel& channel) noexcept {
    const u64 head = channel->head.load(acquire);  // Pairs with `commit`.
    const Tenancy now = channel.row->tenancy.load();
    if (now.generation() != channel.tenancy.generation()) {
        // The head may be the next tenant's, whose links this would not recognise.
        Survey everything;
        everything.head = head;
        return everything;
    }
    // A subscriber whose link this misses will see this head or a later one, and start from there.
    fence(Fence::survey);
    return survey_from(tables, channel, head,
                       excess(head, now.is_open() ? channel->history.load(relaxed) : 0));
}

Survey survey_from(const Tables& tables, const Channel& channel, u64 head, u64 start) noexcept {
    Survey result;
    result.head = head;
    result.spared = start;
    result.needed = result.spared;
    tables.for_each_reader(channel, [&](const Reader& reader) {
        if (!reader.subscription.tenancy.is_open()) return;
        // A closed channel is never offered again.
        if (!channel.tenancy.is_open() &&
            awaits_offer(channel, reader.link->deferred.load(acquire)))
            return;
        const u64 position = reader.position();
        result.hindmost = std::min(result.hindmost, position);
        const u32 depth = depth_in(channel, reader.subscription);
        if (reader.subscription->lossless.load(relaxed) == 0) {
            result.needed = std::min(result.needed, std::max(position, excess(result.head, depth)));
            return;
        }
        result.spared = std::min(result.spared, position);
        if (position + depth < result.limit) {
            result.limit = position + depth;
            result.slowest = reader.subscription;
        }
    });
    result.tail = channel->tail.load(acquire);  // Pairs with `raise_tail`.
    result.needed = std::max(std::min(result.needed, result.spared), result.tail);
    return result;
}

u64 raise_tail(const Channel& channel, u64 sequence) noexcept {
    // Whoever reads this tail also sees the cursors, and so the pins, that allowed it.
    u64 tail = channel->tail.load(acquire);
    while (tail < sequence) {
        if (channel->tail.compare_exchange_weak(tail, sequence, acq_rel)) return sequence;
    }
    return tail;
}

void roll_forward(const Tables& tables, const Channel& channel) noexcept {
    u64 head = channel->head.load(acquire);
    const Ring ring(tables.heap, *channel.entry);
    // A late cleaner may have read another's ring. If the entry is vacated only after it has
    // checked, the head has moved by then.
    if (ring && ring.content_of(head) && channel.row->tenancy.load() == channel.tenancy) {
        channel->head.compare_exchange_strong(head, head + 1, acq_rel);
    }
}

}  // namespace floe::detail
