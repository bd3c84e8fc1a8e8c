#include "protocol/links.hpp"

#include <optional>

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
    const bool current = channel && channel.tenancy.generation() == state.generation();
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

std::optional<u32> find_link(const Tables& tables, const Subscription& subscription) noexcept {
    const u32 count = tables.link_count(subscription);
    for (u32 index = 0; index < count; ++index) {
        if (try_vacate(tables, subscription->links()[index])) return index;
    }
    if (count == tables.subscribers.fan) return std::nullopt;
    Link& link = subscription->links()[count];
    link.state.store(0, relaxed);
    link.after.store(0, relaxed);
    link.acknowledged.store(0, relaxed);
    subscription->link_count.store(count + 1, release);  // Pairs with `Tables::link_count`.
    return count;
}

std::optional<u32> find_backlink(const Tables& tables, const Channel& channel) noexcept {
    const u32 count = tables.backlink_count(channel);
    for (u32 index = 0; index < count; ++index) {
        if (!tables.reader(channel, index)) return index;
    }
    if (count == tables.channels.fan) return std::nullopt;
    channel->backlinks()[count].store(0, relaxed);
    channel->backlink_count.store(count + 1, release);  // Pairs with `Tables::backlink_count`.
    return count;
}

u64 starting_point(const Channel& channel, u32 history) noexcept {
    // A closed channel keeps no history, and a survey that sees it closed acts on that at once.
    const bool open =
        channel.slot->tenancy.load().is_open() && channel->withdrawn.load(relaxed) == 0;
    const u32 back = open ? std::min(history, channel->history.load(relaxed)) : 0;
    return std::max(excess(channel->head.load(acquire), back), channel->first.load(relaxed));
}

}  // namespace

bool link_up(const Tables& tables, const Channel& channel, const Subscription& subscription,
             LinkKind kind, u32 history) noexcept {
    const auto index = find_link(tables, subscription);
    if (!index) return false;
    Link& link = subscription->links()[*index];
    link.before.store(link.after.load(relaxed), release);
    const LinkState state(channel.index, channel.tenancy.generation(), kind);
    if (kind != LinkKind::attached) {
        link.state.store(state.bits(), release);
        notify(tables, subscription);
        return true;
    }

    const auto back = find_backlink(tables, channel);
    if (!back) return false;
    channel->backlinks()[*back].store(
        Backlink(subscription.index, subscription.tenancy.generation(), *index).bits(), release);
    link.armed_bit.store(u64{1} << *back % 64, release);
    const u64 earliest = starting_point(channel, history);
    link.start.store(earliest, release);
    link.state.store(state.bits(), release);
    channel->attachments.fetch_add(1, release);  // Pairs with `Writer::refresh`.

    // A survey that missed the link may have let the tail pass that start, but not the
    // one that is worked out after this fence. Nobody takes from the link before that: a later
    // subscriber is still in this call, and a later publisher has published nothing.
    fence(Fence::attach);
    // Never lower, as it would be after an `offer`: a survey may have relied on the first.
    link.start.store(std::max(earliest, starting_point(channel, history)), release);
    notify(tables, subscription);
    channel->room.ring();  // For a publisher that waits for subscribers.
    return true;
}

void unlink_all(const Tables& tables, const Channel& channel) noexcept {
    const u64 end = channel->head.load(acquire);
    tables.for_each_reader(channel, [&](const Reader& reader) {
        vacate(*reader.link, reader.state, excess(end, reader.link->start.load(relaxed)));
        notify(tables, reader.subscription);
    });
}

}  // namespace floe::detail
