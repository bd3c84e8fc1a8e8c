#include "registry/backlog.hpp"

#include <map>

#include "base/text.hpp"
#include "protocol/links.hpp"
#include "protocol/order.hpp"
#include "protocol/readiness.hpp"
#include "protocol/window.hpp"
#include "registry/allocation.hpp"

namespace floe::detail {
namespace {

/// A closed channel, and one reader that has yet to take some of its samples.
struct Unread {
    Channel channel;
    Reader reader;
};

std::vector<Unread> unread_of(const Tables& tables, const Subscription& subscription) {
    std::vector<Unread> found;
    any_link(tables, subscription, [&](Link& link, LinkState state, const Channel& channel) {
        if (state.kind() == LinkKind::attached && !channel.tenancy.is_open() &&
            state.generation() == channel.tenancy.generation() &&
            std::max(link.position(state), channel->tail.load(acquire)) <
                channel->head.load(acquire)) {
            found.push_back({channel, {subscription, &link, state}});
        }
        return false;
    });
    return found;
}

void drop_oldest(const Tables& tables, std::vector<Unread> unread, std::size_t kept) {
    const auto is_older = [&](const Unread& a, const Unread& b) {
        return last_sent(tables, a.channel) < last_sent(tables, b.channel);
    };
    while (unread.size() > kept) {
        const auto oldest = std::min_element(unread.begin(), unread.end(), is_older);
        unlink(tables, oldest->channel, oldest->reader);
        unread.erase(oldest);
    }
}

/// How many closed channels may wait for one participant: enough for one topic's limit, as long as
/// that leaves half the table to others.
u32 most_for_a_participant(const Limits& limits) noexcept {
    return std::max(std::min(limits.publishers_per_topic, (limits.publishers + 1) / 2),
                    limits.publishers / 4);
}

/// The closed channels that wait for the participant's lossless subscribers, or 0 if they cannot be
/// more than `limit`.
std::size_t count_waiting_for(const Tables& tables, u32 slot, u32 limit) {
    if (tables.channels.size() <= limit) return 0;
    u32 closed = 0;
    tables.channels.for_each([&](const Channel& one) {
        if (!one.tenancy.is_open() && !one.tenancy.is_vacant()) ++closed;
    });
    if (closed <= limit) return 0;
    std::vector<bool> waits(tables.channels.capacity);
    tables.subscriptions.for_each([&](const Subscription& one) {
        if (one.tenancy.is_open() && one.tenancy.owner() == slot &&
            one->lossless.load(relaxed) != 0) {
            for (const Unread& each : unread_of(tables, one)) waits[each.channel.index] = true;
        }
    });
    return static_cast<std::size_t>(std::count(waits.begin(), waits.end(), true));
}

}  // namespace

Result<void> limit_backlog(const EndpointContext& context, const Address& address,
                           const Subscription& subscription, Timeout patience) {
    const Registry& registry = context.registry();
    const Tables& tables = context.tables();
    const u32 owner = subscription.tenancy.owner();
    u32 limit = registry.limits().publishers_per_topic;
    std::vector<Unread> unread;
    if (tables.link_count(subscription) > limit) unread = unread_of(tables, subscription);
    if (subscription->lossless.load(relaxed) == 0) {
        drop_oldest(tables, std::move(unread), limit);
        return {};
    }

    const bool on_this_topic = unread.size() > limit;
    if (address.kind == TopicKind::responses) {
        if (!on_this_topic) return {};
        return Error(Errc::limit_reached,
                     concat("the client of '", address.name, "' has yet to take the responses of ",
                            unread.size(), " servers that have gone; take them, and send again"));
    }
    if (!on_this_topic) limit = most_for_a_participant(registry.limits());
    const std::size_t count =
        on_this_topic ? unread.size() : count_waiting_for(tables, owner, limit);
    if (count <= limit || context.cleaner.check(owner)) return {};
    const bool is_service = address.kind == TopicKind::requests;
    return Error(
        patience == Timeout::zero() ? Errc::limit_reached : Errc::timed_out,
        concat("no room for another ", is_service ? "client of service '" : "publisher of topic '",
               address.name, "': the ", is_service ? "server" : "lossless subscriber", " in ",
               registry.describe(owner), " has yet to take what ", count, " closed ",
               on_this_topic ? is_service ? "clients" : "publishers" : "publishers and clients",
               " have sent", on_this_topic ? "" : " to that participant", ", over the limit of ",
               limit, "; let it run, close it, or raise [limits] ",
               on_this_topic ? "publishers_per_topic" : "publishers"));
}

Channel choose_to_drop(const Tables& tables, const std::vector<Channel>& closed) {
    std::map<u64, std::vector<Channel>> by_topic;
    for (const Channel& one : closed) by_topic[one->endpoint.topic.load().bits()].push_back(one);
    const auto most = std::max_element(
        by_topic.begin(), by_topic.end(),
        [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
    return *std::min_element(most->second.begin(), most->second.end(),
                             [&](const Channel& a, const Channel& b) {
                                 return last_sent(tables, a) < last_sent(tables, b);
                             });
}

void shrink_closed(const Registry& registry, const std::vector<Channel>& channels) {
    const Tables& tables = registry.tables();
    for (const Channel& channel : channels) {
        if (channel.tenancy.is_open() || channel->level.load(acquire) >= remnant_level) continue;
        const Ring ring(tables.heap, *channel.entry);
        const Survey found = survey(tables, channel);
        const u64 length = excess(found.head, found.needed) + 1;
        if (!ring || found.is_drained() || 2 * length > ring.length()) continue;
        const auto block = allocate(registry, length * (ring.capacity() + sizeof(RingSlot)));
        if (!block) return;
        channel->rings[remnant_level].store(*block);
        raise_tail(channel, found.needed);
        if (const Ring remnant(tables.heap, *channel.entry, remnant_level); remnant) {
            move_ring(*channel.entry, ring, remnant, found.head);
        }
    }
}

}  // namespace floe::detail
