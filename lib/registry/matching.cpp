#include "registry/matching.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "format/terms.hpp"
#include "protocol/links.hpp"
#include "protocol/wakeups.hpp"
#include "registry/allocation.hpp"
#include "registry/backlog.hpp"
#include "registry/patterns.hpp"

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

std::string terms_of(const Heap& heap, const EndpointRecord& endpoint) {
    return load_bytes(heap, endpoint.terms.load());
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
    if (kind == TopicKind::events) return LinkKind::attached;
    if (!same_type) return LinkKind::wrong_type;
    if (rights == Rights::none) return LinkKind::unreadable;
    if (!lossless || may_hold_back(rights, traits)) return LinkKind::attached;
    const bool never_blocks = (traits & static_cast<u32>(Trait::never_blocks)) != 0;
    return never_blocks ? LinkKind::never_blocks : LinkKind::may_not_block;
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
        const bool both_have_terms =
            !request.options.terms.group.empty() && peer->endpoint.terms.load();
        if (!both_have_terms && !types.matches(peer->endpoint)) {
            return two_types(registry, request.address.name, request.type, peer);
        }
    }
    const u32 most = registry.limits().publishers_per_topic;
    if (count < most) return {};
    return table_full(registry, request.address, "that topic in domain", most,
                      "publishers_per_topic");
}

/// The open subscribers that a new channel is for.
std::vector<Subscription> audience_of(const EndpointContext& context, const ChannelRequest& request,
                                      const Peers& peers) {
    const Tables& tables = context.tables();
    const std::string offered = encode_terms(request.options.terms);
    std::vector<Subscription> audience;
    for (const Subscription& one : peers.subscriptions) {
        const bool is_own = one.tenancy.owner() == context.registration.slot();
        if (!one.tenancy.is_open() || (is_own && one->has(Wish::ignore_own))) continue;
        if (!satisfies(offered, terms_of(tables.heap, one->endpoint))) continue;
        // With its pattern gone, a lossless child has no sibling to leave a channel to.
        if ((one->has(Wish::only_unblockable) || tables.names_open(one->parent)) &&
            !is_for(one, may_hold_back(rights_of(tables, one, context.segments[request.segment]),
                                       traits_of(request)))) {
            continue;
        }
        audience.push_back(one);
    }
    return audience;
}

/// An open channel, and how a new subscriber gets on with it.
struct Partner {
    Channel channel;
    LinkKind kind;
};

/// Fails at a channel that refuses the subscriber, unless that is a pattern's child.
Result<std::vector<Partner>> partners_of(const EndpointContext& context,
                                         const SubscriptionRequest& request, const Peers& peers) {
    const Subscription& parent = request.parent;
    const u32 owner = parent ? parent.tenancy.owner() : context.registration.slot();
    const bool lossless = request.delivery.lossless;
    const std::string requested = encode_terms(request.options.terms);
    std::vector<Partner> partners;
    TypeMatcher types(context.tables().heap, request.type);
    for (const Channel& channel : peers.channels) {
        const bool is_own = channel.tenancy.owner() == owner;
        if (!channel.tenancy.is_open() || (is_own && request.options.ignore_own)) continue;
        if (!satisfies(terms_of(context.tables().heap, channel->endpoint), requested)) continue;
        const u32 index = channel->segment.load(relaxed);
        if (index >= context.segments.size()) return context.registry().corruption("a channel");
        const Segment& segment = context.segments[index];
        const Rights rights =
            parent ? rights_of(context.tables(), parent, segment) : segment.rights();
        const u32 traits = channel->traits.load(relaxed);
        if (parent && !is_for(lossless, request.only_unblockable, may_hold_back(rights, traits))) {
            continue;
        }
        const LinkKind kind = compatibility(request.address.kind, types.matches(channel->endpoint),
                                            lossless, rights, traits);
        if (kind != LinkKind::attached && !parent) {
            return refusal(context, request.address.name, request.type, channel, kind);
        }
        partners.push_back({channel, kind});
    }
    return partners;
}

}  // namespace

Result<Channel> open_channel(const EndpointContext& context, const ChannelRequest& request) {
    const Registry& registry = context.registry();
    const Tables& tables = context.tables();
    Peers peers(tables, request.address);
    check_owners(context, peers.channels);
    FLOE_TRY(check_peers(registry, request, peers.channels));
    shrink_closed(registry, peers.channels);
    const Selection selection = make_children_for(context, request);
    if (selection.has_patterns) {
        peers.subscriptions = entries_at(tables, tables.subscriptions, request.address);
    }

    const std::vector<Subscription> audience = audience_of(context, request, peers);
    const u32 traits = traits_of(request);
    std::vector<LinkKind> kinds;
    u32 depth = 0;
    u32 wanted_depth = 0;
    TypeMatcher types(tables.heap, &request.type);
    for (const Subscription& one : audience) {
        const bool same_type = !one->endpoint.types.load() || types.matches(one->endpoint);
        const Rights rights = rights_of(tables, one, context.segments[request.segment]);
        kinds.push_back(compatibility(request.address.kind, same_type,
                                      one->lossless.load(relaxed) != 0, rights, traits));
        if (kinds.back() == LinkKind::attached) {
            FLOE_TRY(
                limit_backlog(context, request.address, one, request.options.wait_for_backlog));
            const u32 own = one->depth.load(relaxed);
            const u32 least = one->least_depth.load(relaxed);
            depth = std::max(depth, std::min(least != 0 ? least : own, max_depth));
            wanted_depth = std::max(wanted_depth, own);
        }
        FLOE_TRY(make_room_for_link(registry, one));
    }
    const u32 slot_bytes = footprint_of(context, request).slot_bytes;
    const u32 ample = affordable_depth(registry, slot_bytes, depth, wanted_depth);
    auto channel = prepare_channel(context, request, peers, ample);
    if (!channel && ample > depth) channel = prepare_channel(context, request, peers, depth);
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
    for (const Subscription& pattern : selection.unmatched) {
        pattern->unmatched.fetch_add(1, relaxed);
        notify(tables, pattern);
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
    const auto partners = partners_of(context, request, peers);
    if (!partners) return partners.error();
    auto subscription = prepare_subscription(context, request, peers);
    if (!subscription) return subscription;
    FLOE_TRY(reserve(registry, (*subscription)->links, static_cast<u32>(partners->size())));
    std::vector<NewRing> rings;
    for (const auto& [channel, kind] : *partners) {
        if (kind != LinkKind::attached) continue;
        const auto ring =
            make_room_for_reader(registry, channel,
                                 affordable_depth(registry, channel->slot_bytes.load(relaxed),
                                                  delivery.depth, request.wanted_depth));
        if (!ring) return ring.error();
        rings.push_back(*ring);
    }

    for (const NewRing& ring : rings) ring.install();
    open_entry(tables, *subscription);
    if (request.parent) FLOE_TRY(check_parent(registry, *subscription));
    const u32 wanted = request.options.history;
    const u32 history = delivery.lossless ? wanted : std::min(wanted, delivery.depth);
    for (const auto& [channel, kind] : *partners) {
        if (!link_up(tables, channel, *subscription, kind, history, request.if_withdrawn)) {
            close(registry, *subscription, Phase::closed);
            return registry.corruption("a channel's links");
        }
    }
    if (request.parent) hand_over(tables, *subscription, request.parent);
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
