#include "registry/matching.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "protocol/links.hpp"
#include "protocol/wakeups.hpp"
#include "registry/allocation.hpp"
#include "registry/backlog.hpp"

namespace floe::detail {
namespace {

Error two_types(const Registry& registry, std::string_view topic, const SampleType& wanted,
                const Channel& channel) {
    const auto found = carried_type(registry.tables().heap, channel->endpoint);
    return {
        Errc::type_mismatch,
        concat("topic '", topic, "' is published by ", registry.describe(channel.tenancy.owner()),
               " as ", found ? to_string(*found) : "an unknown type", ", and this endpoint has ",
               to_string(wanted),
               found ? ": " + first_difference(*found, "at the publisher", wanted, "here") : "",
               "; use one type on both sides, or another topic")};
}

/// Compares endpoints' types with one. Those that share a block are read only once.
class TypeMatcher {
public:
    /// Null matches all.
    TypeMatcher(const Heap& heap, const SampleType* type) : heap_(heap), type_(type) {}

    bool matches(const EndpointRecord& endpoint) {
        if (type_ == nullptr) return true;
        const Block block = endpoint.types.load();
        if (std::find(matching_.begin(), matching_.end(), block) != matching_.end()) return true;
        if (carried_type(heap_, endpoint) != *type_) return false;
        matching_.push_back(block);
        return true;
    }

private:
    const Heap& heap_;
    const SampleType* type_;
    std::vector<Block> matching_;
};

/// How a channel with these `traits` and a subscriber of the same topic get on.
LinkKind compatibility(TopicKind kind, bool same_type, bool lossless, Rights rights,
                       u32 traits) noexcept {
    const auto has = [&](Trait trait) { return (traits & static_cast<u32>(trait)) != 0; };
    if (kind == TopicKind::events) return LinkKind::attached;
    if (!same_type) return LinkKind::wrong_type;
    if (rights == Rights::none) return LinkKind::unreadable;
    if (!lossless) return LinkKind::attached;
    if (has(Trait::never_blocks)) return LinkKind::never_blocks;
    const bool may_block = rights == Rights::write || has(Trait::lossless_readers);
    return may_block ? LinkKind::attached : LinkKind::may_not_block;
}

/// Whether the topic's open publishers admit one more.
Result<void> check_peers(const Registry& registry, const ChannelRequest& request,
                         const std::vector<Channel>& peers) {
    TypeMatcher types(registry.tables().heap, &request.type);
    u32 count = 0;
    for (const Channel& peer : peers) {
        if (!peer.tenancy.is_open()) continue;
        ++count;
        if (request.options.exclusive || peer->has(Trait::exclusive)) {
            return Error(Errc::name_taken,
                         concat("topic '", request.address.name, "' is published by ",
                                registry.describe(peer.tenancy.owner()), ", and ",
                                request.options.exclusive ? "this" : "that",
                                " publisher is exclusive; close the other one, or choose another "
                                "topic"));
        }
        if (!types.matches(peer->endpoint)) {
            return two_types(registry, request.address.name, request.type, peer);
        }
    }
    const u32 most = registry.limits().publishers_per_topic;
    if (count < most) return {};
    return table_full(registry, request.address, "that topic in domain", most,
                      "publishers_per_topic");
}

/// The open subscribers that a new channel is for.
std::vector<Subscription> audience_of(const EndpointContext& context, const Peers& peers) {
    std::vector<Subscription> audience;
    for (const Subscription& one : peers.subscriptions) {
        const bool is_own = one.tenancy.owner() == context.registration.slot();
        if (one.tenancy.is_open() && !(is_own && one->ignores_own.load(relaxed) != 0)) {
            audience.push_back(one);
        }
    }
    return audience;
}

}  // namespace

Result<Channel> open_channel(const EndpointContext& context, const ChannelRequest& request) {
    const Registry& registry = context.registry();
    const Tables& tables = context.tables();
    Peers peers(tables, request.address);
    check_owners(context, peers.channels);
    FLOE_TRY(check_peers(registry, request, peers.channels));
    shrink_closed(registry, peers.channels);

    const std::vector<Subscription> audience = audience_of(context, peers);
    const u32 traits = traits_of(request);
    std::vector<LinkKind> kinds;
    u32 depth = 0;
    TypeMatcher types(tables.heap, &request.type);
    for (const Subscription& one : audience) {
        const bool same_type = !one->endpoint.types.load() || types.matches(one->endpoint);
        const Rights rights = rights_of(tables, one, context.segments[request.segment]);
        kinds.push_back(compatibility(request.address.kind, same_type,
                                      one->lossless.load(relaxed) != 0, rights, traits));
        if (kinds.back() == LinkKind::attached) {
            FLOE_TRY(
                limit_backlog(context, request.address, one, request.options.wait_for_backlog));
            depth = std::max(depth, one->depth.load(relaxed));
        }
        FLOE_TRY(make_room_for_link(registry, one));
    }
    auto channel = prepare_channel(context, request, peers, depth);
    if (!channel) return channel;
    FLOE_TRY(reserve(registry, (*channel)->backlinks, static_cast<u32>(audience.size())));

    open_entry(tables, *channel);
    for (std::size_t index = 0; index < audience.size(); ++index) {
        // The limits that were just checked leave room for every link to a live subscriber.
        if (!link_up(tables, *channel, audience[index], kinds[index], 0) &&
            audience[index].row->tenancy.load().is_open()) {
            close(registry, *channel, Phase::closed);
            return registry.corruption("a subscriber's links");
        }
    }
    announce(tables);
    return channel;
}

Result<Subscription> open_subscription(const EndpointContext& context,
                                       const SubscriptionRequest& request) {
    const Registry& registry = context.registry();
    const Tables& tables = context.tables();
    const Delivery delivery = request.delivery;
    Peers peers(tables, request.address);
    check_owners(context, peers.channels);
    std::vector<Channel> channels;
    TypeMatcher types(tables.heap, request.type);
    for (const Channel& channel : peers.channels) {
        const bool is_own = channel.tenancy.owner() == context.registration.slot();
        if (!channel.tenancy.is_open() || (is_own && request.options.ignore_own)) continue;
        const u32 segment = channel->segment.load(relaxed);
        if (segment >= context.segments.size()) return registry.corruption("a channel");
        const bool same_type = types.matches(channel->endpoint);
        const LinkKind kind =
            compatibility(request.address.kind, same_type, delivery.lossless,
                          context.segments[segment].rights(), channel->traits.load(relaxed));
        if (kind != LinkKind::attached) {
            return refusal(context, request.address.name, request.type, channel, kind);
        }
        channels.push_back(channel);
    }
    auto subscription = prepare_subscription(context, request, peers);
    if (!subscription) return subscription;
    FLOE_TRY(reserve(registry, (*subscription)->links, static_cast<u32>(channels.size())));
    std::vector<NewRing> rings;
    for (const Channel& channel : channels) {
        const auto ring = make_room_for_reader(registry, channel, delivery.depth);
        if (!ring) return ring.error();
        rings.push_back(*ring);
    }

    for (const NewRing& ring : rings) ring.install();
    open_entry(tables, *subscription);
    const u32 wanted = request.options.history;
    const u32 history = delivery.lossless ? wanted : std::min(wanted, delivery.depth);
    for (const Channel& channel : channels) {
        if (!link_up(tables, channel, *subscription, LinkKind::attached, history,
                     request.if_withdrawn)) {
            close(registry, *subscription, Phase::closed);
            return registry.corruption("a channel's links");
        }
    }
    announce(tables);
    return subscription;
}

Error refusal(const EndpointContext& context, std::string_view topic, const SampleType* type,
              const Channel& channel, LinkKind kind) {
    const Registry& registry = context.registry();
    if (kind == LinkKind::wrong_type && type != nullptr) {
        return two_types(registry, topic, *type, channel);
    }
    const u32 segment = channel->segment.load(relaxed);
    const Segments& segments = context.segments;
    if (segment >= segments.size()) return registry.corruption("a channel");
    const std::string start =
        concat("topic '", topic, "' is published by ", registry.describe(channel.tenancy.owner()));
    if (kind == LinkKind::unreadable) {
        return {Errc::permission_denied,
                concat(start, ", and ", segments[segment].refusal("read", Rights::read).message())};
    }
    if (kind == LinkKind::never_blocks) {
        return {Errc::delivery_mismatch,
                concat(start,
                       ", which has never_block set and so cannot promise to lose nothing; "
                       "subscribe with keep_latest")};
    }
    if (kind != LinkKind::may_not_block) return registry.corruption("a link");
    return {Errc::permission_denied,
            concat(start, " in segment '", segments[segment].name(),
                   "', which this process may only read, so it may not hold that publisher back; "
                   "subscribe with keep_latest, or have the publisher set "
                   "allow_lossless_readers")};
}

}  // namespace floe::detail
