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
            is_about(state, channel) &&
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

/// The closed channels that wait for a participant's lossless subscribers.
struct Waiting {
    std::size_t channels = 0;
    u64 ring_bytes = 0;
};

/// Nothing, if neither figure can be above its bound.
Waiting count_waiting_for(const Registry& registry, u32 slot, const Waiting& bound) {
    const Tables& tables = registry.tables();
    u32 closed = 0;
    if (tables.channels.size() > bound.channels) {
        tables.channels.for_each([&](const Channel& one) {
            if (!one.tenancy.is_open() && !one.tenancy.is_vacant()) ++closed;
        });
    }
    if (closed <= bound.channels && registry.heap_bytes() <= bound.ring_bytes) return {};
    Waiting waiting;
    std::vector<bool> is_counted(tables.channels.capacity);
    tables.subscriptions.for_each([&](const Subscription& one) {
        if (!one.tenancy.is_open() || one.tenancy.owner() != slot ||
            one->lossless.load(relaxed) == 0) {
            return;
        }
        for (const Unread& each : unread_of(tables, one)) {
            if (is_counted[each.channel.index]) continue;
            is_counted[each.channel.index] = true;
            ++waiting.channels;
            const u32 level = std::min(each.channel->level.load(relaxed), remnant_level);
            waiting.ring_bytes += each.channel->rings[level].load().bytes();
        }
    });
    return waiting;
}

}  // namespace

Result<void> limit_backlog(const EndpointContext& context, const Address& address,
                           const Subscription& subscription, Timeout patience) {
    const Registry& registry = context.registry();
    const Tables& tables = context.tables();
    const u32 owner = subscription.tenancy.owner();
    const u32 limit = registry.limits().publishers_per_topic;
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
    const Waiting bound{most_for_a_participant(registry.limits()), registry.heap_capacity() / 2};
    const Waiting waiting =
        on_this_topic ? Waiting{unread.size(), 0} : count_waiting_for(registry, owner, bound);
    const char* key = on_this_topic                           ? "publishers_per_topic"
                      : waiting.channels > bound.channels     ? "publishers"
                      : waiting.ring_bytes > bound.ring_bytes ? "registry_mib"
                                                              : nullptr;
    if (key == nullptr || context.cleaner.check(owner)) return {};
    const bool is_service = address.kind == TopicKind::requests;
    return Error(
        patience == Timeout::zero() ? Errc::limit_reached : Errc::timed_out,
        concat("no room for another ", is_service ? "client of service '" : "publisher of topic '",
               address.name, "': the ", is_service ? "server" : "lossless subscriber", " in ",
               registry.describe(owner), " has yet to take what ", waiting.channels, " closed ",
               on_this_topic ? is_service ? "clients" : "publishers" : "publishers and clients",
               " have sent", on_this_topic ? "" : " to that participant",
               "; let it run, close it, or raise [limits] ", key));
}

Channel choose_to_drop(const Tables& tables, const std::vector<Channel>& closed) {
    std::map<u64, std::vector<Channel>> by_topic;
    // What only patterns wait for goes first, since a tool must not cost a program its samples.
    for (const bool spares_programs : {true, false}) {
        for (const Channel& one : closed) {
            bool has_program = false;
            tables.for_each_reader(one, [&](const Reader& reader) {
                has_program = has_program || reader.subscription->parent.load(relaxed) == 0;
            });
            if (!has_program || !spares_programs)
                by_topic[one->endpoint.topic.load().bits()].push_back(one);
        }
        if (!by_topic.empty()) break;
    }
    const auto most = std::max_element(
        by_topic.begin(), by_topic.end(),
        [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
    return *std::min_element(most->second.begin(), most->second.end(),
                             [&](const Channel& a, const Channel& b) {
                                 return last_sent(tables, a) < last_sent(tables, b);
                             });
}

bool drop_unread(const Tables& tables) {
    std::vector<Channel> closed;
    tables.channels.for_each([&](const Channel& one) {
        if (!one.tenancy.is_closed() || one.tenancy.is_vacant()) return;
        const Survey found = survey(tables, one);
        if (!found.is_drained() && found.spared >= found.head) closed.push_back(one);
    });
    if (closed.empty()) return false;
    unlink_all(tables, choose_to_drop(tables, closed));
    return true;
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
