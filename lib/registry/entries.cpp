#include "registry/entries.hpp"

#include "base/text.hpp"
#include "protocol/links.hpp"
#include "protocol/window.hpp"

namespace floe::detail {
namespace {

/// Just below where both the ring's laps and the stamp's 46 bits wrap, so that every run does.
constexpr u64 first_sequence = Stamp::number_mask - 500;

u32 traits_of(const PublisherOptions& options) noexcept {
    const auto bit = [](bool set, Trait trait) { return set ? static_cast<u32>(trait) : 0; };
    return bit(options.allow_lossless_readers, Trait::lossless_readers) |
           bit(options.never_block, Trait::never_blocks) |
           bit(options.exclusive, Trait::exclusive) | bit(options.timestamps, Trait::timestamps);
}

template <class Entry>
void describe(const Occupant<Entry>& occupant, const Registration& registration,
              const Address& address, const SampleType* type) noexcept {
    Description& description = occupant->description;
    description.id.store(registration.registry().new_id(), release);
    description.participant.store(registration.id(), release);
    description.purpose.store(static_cast<u32>(address.pattern), release);
    description.topic.store(address.name);
    description.store_type(type);
}

/// A search for a free slot starts at the one last taken, since those before it tend to stay.
u32 slot_to_try(const Atomic<u32>& last, u32 step, u32 count) noexcept {
    return (std::min(last.load(relaxed), count) + step) % count;
}

/// A channel that is closed and drained, else a new one, else one that only `keep_latest`
/// subscribers have yet to drain.
Result<Channel> find_channel(const Registry& registry, const Cleaner& cleaner,
                             const Address& address) {
    const Tables& tables = registry.tables();
    Channel evictable;
    for (const bool last_pass : {false, true}) {
        if (last_pass) cleaner.check_all();
        const u32 count = tables.channels.size();
        for (u32 step = 0; step < count; ++step) {
            const u32 index = slot_to_try(registry.header().last_channel, step, count);
            if (!tables.channels.slots[index].tenancy.load().is_closed()) continue;
            const Channel channel = tables.channels[index];
            if (!channel) continue;
            const Survey found = survey(tables, channel);
            if (found.is_drained()) return channel;
            if (!evictable && found.spared >= found.head) evictable = channel;
        }
        if (tables.channels.size() < tables.channels.capacity) return registry.add_channel();
    }
    if (evictable) return evictable;
    return table_full(registry, address, "domain", tables.channels.capacity, "publishers");
}

Result<Subscription> find_subscription(const Registry& registry, const Address& address) {
    const auto& table = registry.tables().subscribers;
    const auto peers = entries_at(table, address);
    const u32 per_topic = registry.limits().subscribers_per_topic;
    const auto stands = [](const Subscription& peer) { return !peer.tenancy.is_closed(); };
    if (!address.name.empty() &&
        static_cast<u32>(std::count_if(peers.begin(), peers.end(), stands)) >= per_topic) {
        return table_full(registry, address, "that topic in domain", per_topic,
                          "subscribers_per_topic");
    }
    for (u32 step = 0, count = table.size(); step < count; ++step) {
        const u32 index = slot_to_try(registry.header().last_subscriber, step, count);
        if (!table.slots[index].tenancy.load().is_closed()) continue;
        if (const Subscription subscription = table[index]) return subscription;
    }
    if (table.size() < table.capacity) return registry.add_subscriber();
    return table_full(registry, address, "domain", table.capacity, "subscribers");
}

/// Everything here is harmless if its writer dies before the tenancy opens.
void move_in(const Registration& registration, Channel& channel,
             const ChannelRequest& request) noexcept {
    unlink_all(registration.registry().tables(), channel);
    // One above the head, since the last tenant may have stamped a chunk with that.
    const u64 head = channel->head.load(relaxed);
    const u64 first = std::max(head + 1, first_sequence);
    channel->ring[head % ring_slots].store(0, relaxed);
    channel->head.store(first, release);
    raise_tail(channel, first);
    channel->first.store(first, release);
    channel->backlink_count.store(0, relaxed);
    channel->armed.store(0, relaxed);
    channel->blocked.store(0, relaxed);
    channel->room.reset();
    channel->history.store(request.options.history, release);
    channel->segment.store(request.segment, release);
    channel->traits.store(traits_of(request.options), release);
    channel->withdrawn.store(request.options.offered ? 0 : 1, release);
    channel->client.store(request.client != nullptr ? request.client->index : 0, release);
    registration.registry().tables().channels.label(channel.index, request.address.hash());
    describe(channel, registration, request.address, &request.type);
    if (request.server != nullptr) {
        const Description& server = request.server->entry->description;
        channel->server.store(server.id.load(relaxed), release);
        channel->description.participant.store(server.participant.load(relaxed), release);
    }
    channel.tenancy = channel.tenancy.successor(registration.slot());
    channel->lease.reset(channel.tenancy.generation());
    channel.slot->tenancy.open(channel.tenancy);
}

void move_in(const EndpointContext& context, Subscription& subscription,
             const SubscriptionRequest& request) noexcept {
    release_peers(context.tables(), subscription);
    // Release, so that a reclaimer who sees these also sees that the last tenant has let go.
    subscription->link_count.store(0, release);
    subscription->pin_count.store(0, release);
    subscription->depth.store(request.delivery.depth, release);
    subscription->lossless.store(request.delivery.lossless ? 1 : 0, release);
    for (u32 index = 0; index < context.segments.size(); ++index) {
        const Rights rights = context.segments[index]->rights();
        subscription->readable.store(index, rights != Rights::none);
        subscription->writable.store(index, rights == Rights::write);
    }
    subscription->bell.reset();
    subscription->segment.store(request.segment, relaxed);
    subscription->ignores_own.store(request.ignore_own ? 1 : 0, relaxed);
    subscription->has_abandoned.store(0, relaxed);
    subscription->route.store(0, relaxed);
    subscription->lost.store(0, relaxed);
    context.tables().subscribers.label(subscription.index, request.address.hash());
    describe(subscription, context.registration, request.address, request.type);
    subscription.tenancy = subscription.tenancy.successor(context.registration.slot());
    subscription.slot->tenancy.open(subscription.tenancy);
}

}  // namespace

Result<Channel> occupy_channel(const EndpointContext& context, const ChannelRequest& request) {
    auto channel = find_channel(context.registry(), context.cleaner, request.address);
    if (!channel) return channel;
    context.registry().header().last_channel.store(channel->index, relaxed);
    move_in(context.registration, *channel, request);
    return channel;
}

Result<Subscription> occupy_subscription(const EndpointContext& context,
                                         const SubscriptionRequest& request) {
    auto subscription = despite_the_dead(
        context.cleaner, [&] { return find_subscription(context.registry(), request.address); });
    if (!subscription) return subscription;
    context.registry().header().last_subscriber.store(subscription->index, relaxed);
    move_in(context, *subscription, request);
    return subscription;
}

Error table_full(const Registry& registry, const Address& address, const char* holder, u32 limit,
                 const char* key) {
    return {Errc::limit_reached,
            concat("no room for ",
                   address.name.empty() ? "a wait set, listener or discovery"
                                        : "an endpoint on topic " + quote(address.name),
                   ": ", holder, " '", registry.domain(), "' is at its limit of ", limit,
                   "; close an endpoint, or raise [limits] ", key)};
}

}  // namespace floe::detail
