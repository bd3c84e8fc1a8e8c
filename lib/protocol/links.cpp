#include "protocol/links.hpp"

#include "protocol/wakeups.hpp"
#include "protocol/window.hpp"

namespace floe::detail {
namespace {

void vacate(Link& link, LinkState state, u64 offered) noexcept {
    // Release here and below pairs with `LinkView::read`.
    link.after.store(link.before.load(relaxed) + offered, release);
    link.state.store(LinkState(state.channel(), state.generation(), LinkKind::vacant).bits(),
                     release);
}

/// Vacates the link if its subscriber can get nothing more from it.
bool try_vacate(const Tables& tables, Link& link) noexcept {
    const LinkState state(link.state.load(relaxed));
    if (state.kind() == LinkKind::vacant) return true;
    const Channel channel = tables.channels[state.channel()];
    const bool current = channel && is_about(state, channel);
    if (current && channel.tenancy.is_open()) return false;
    if (!current || state.kind() != LinkKind::attached) {
        vacate(link, state, 0);
        return true;
    }
    const u64 end = channel->head.load(acquire);
    if (std::max(link.position(state), channel->tail.load(acquire)) < end) return false;
    vacate(link, state, excess(end, link.start.load(relaxed)));
    return true;
}

/// The next link, which is vacant and counted. Null if there is no room.
Link* add_link(const Tables& tables, const Subscription& subscription, u32 index) noexcept {
    Link* link = tables.heap.element(subscription->links, index);
    if (link == nullptr || index >= tables.most_links) return nullptr;
    if (index < tables.link_count(subscription)) return link;
    // Release, for a late reader of whatever this block was before.
    link->state.store(0, release);
    link->after.store(0, release);
    link->acknowledged.store(0, release);
    subscription->links.count.store(index + 1, release);  // Pairs with `Tables::link_count`.
    return link;
}

bool add_backlink(const Tables& tables, const Channel& channel, u32 index,
                  Backlink backlink) noexcept {
    Atomic<u64>* cell = tables.heap.element(channel->backlinks, index);
    if (cell == nullptr || index >= tables.most_backlinks) return false;
    cell->store(backlink.bits(), release);
    if (index == tables.backlink_count(channel)) {
        channel->backlinks.count.store(index + 1, release);  // Pairs with `Tables::backlink_count`.
    }
    return true;
}

u64 starting_point(const Channel& channel, u32 history, IfWithdrawn rule) noexcept {
    // A closed channel keeps no history, and a survey that sees it closed acts on that at once.
    const bool open = channel.row->tenancy.load().is_open() &&
                      (rule == IfWithdrawn::all_at_offer || channel->endpoint.is_offered());
    const u32 back = open ? std::min(history, channel->history.load(relaxed)) : 0;
    return std::max(excess(channel->head.load(acquire), back), channel->first.load(relaxed));
}

}  // namespace

u32 next_link(const Tables& tables, const Subscription& subscription) noexcept {
    const u32 count = tables.link_count(subscription);
    for (u32 index = 0; index < count; ++index) {
        Link* link = tables.heap.element(subscription->links, index);
        if (link != nullptr && try_vacate(tables, *link)) return index;
    }
    return count;
}

u32 next_backlink(const Tables& tables, const Channel& channel) noexcept {
    u32 index = 0;
    while (index < tables.backlink_count(channel) && tables.reader(channel, index)) ++index;
    return index;
}

bool link_up(const Tables& tables, const Channel& channel, const Subscription& subscription,
             LinkKind kind, u32 history, IfWithdrawn rule) noexcept {
    const u32 index = next_link(tables, subscription);
    Link* link = add_link(tables, subscription, index);
    if (link == nullptr) return false;
    link->before.store(link->after.load(relaxed), release);
    const LinkState state(channel.index, channel.tenancy.generation(), kind);
    if (kind != LinkKind::attached) {
        link->state.store(state.bits(), release);
        notify(tables, subscription);
        return true;
    }

    const u32 back = next_backlink(tables, channel);
    const Backlink backlink(subscription.index, subscription.tenancy.generation(), index);
    if (!add_backlink(tables, channel, back, backlink)) return false;
    link->armed_bit.store(u64{1} << back % 64, release);
    const u32 withdrawn = channel->endpoint.withdrawn.load(acquire);
    const bool defers = rule == IfWithdrawn::all_at_offer && withdrawn % 2 != 0;
    link->deferred.store(defers ? withdrawn : 0, release);
    const u64 earliest = starting_point(channel, history, rule);
    link->start.store(earliest, release);
    link->state.store(state.bits(), release);
    channel->changes.fetch_add(1, release);  // Pairs with `Writer::adapt`.

    // A publisher that has missed the link may have passed that start, but not the one that is
    // worked out after this fence. Nobody takes from the link before that: a later subscriber is
    // still in this call, and a later publisher has published nothing.
    fence(Fence::attach);
    // Never lower, as it would be after an `offer`: a survey may have relied on the first.
    link->start.store(std::max(earliest, starting_point(channel, history, rule)), release);
    notify(tables, subscription);
    wake(channel->room);  // For a publisher that waits for subscribers.
    return true;
}

void unlink(const Tables& tables, const Channel& channel, const Reader& reader) noexcept {
    const u64 end = channel->head.load(acquire);
    vacate(*reader.link, reader.state, excess(end, reader.link->start.load(relaxed)));
    notify(tables, reader.subscription);
}

void unlink_all(const Tables& tables, const Channel& channel) noexcept {
    tables.for_each_reader(channel, [&](const Reader& reader) { unlink(tables, channel, reader); });
}

}  // namespace floe::detail
