#include "registry/matching.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "protocol/links.hpp"
#include "protocol/wakeups.hpp"
#include "protocol/window.hpp"

namespace floe::detail {
namespace {

Error two_types(const Registry& registry, std::string_view topic, const SampleType& wanted,
                const Channel& channel) {
    const auto found = channel->description.load_type();
    return {
        Errc::type_mismatch,
        concat("topic '", topic, "' is published by ", registry.describe(channel.tenancy.owner()),
               " as ", found ? to_string(*found) : "an unknown type", ", and this endpoint has ",
               to_string(wanted), "; use one type on both sides, or another topic")};
}

/// How a channel and a subscriber of the same topic get on.
LinkKind judge(bool same_type, bool lossless, Rights rights, const Channel& channel) noexcept {
    if (channel->description.pattern() == TopicKind::event) return LinkKind::attached;
    if (!same_type) return LinkKind::wrong_type;
    if (rights == Rights::none) return LinkKind::unreadable;
    if (!lossless) return LinkKind::attached;
    if (channel->has(Trait::never_blocks)) return LinkKind::never_blocks;
    const bool may_block = rights == Rights::write || channel->has(Trait::lossless_readers);
    return may_block ? LinkKind::attached : LinkKind::may_not_block;
}

/// Whether the topic's open publishers admit one more.
Result<void> check_peers(const Registry& registry, const ChannelRequest& request,
                         const std::vector<Channel>& peers) {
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
        if (peer->description.load_type() != request.type) {
            return two_types(registry, request.address.name, request.type, peer);
        }
    }
    const u32 most = registry.limits().publishers_per_topic;
    if (count < most) return {};
    return table_full(registry, request.address, "that topic in domain", most,
                      "publishers_per_topic");
}

/// Keeps the topic's draining channels within their cap, by cutting off the oldest.
Result<void> cap_draining(const Registry& registry, std::string_view topic,
                          std::vector<Channel> channels) {
    const Tables& tables = registry.tables();
    const auto idle = [&](const Channel& channel) {
        return channel.tenancy.is_open() || survey(tables, channel).is_drained();
    };
    channels.erase(std::remove_if(channels.begin(), channels.end(), idle), channels.end());
    const auto older = [](const Channel& a, const Channel& b) {
        return a->description.id.load(relaxed) < b->description.id.load(relaxed);
    };
    while (channels.size() > max_draining) {
        const auto oldest = std::min_element(channels.begin(), channels.end(), older);
        const Survey found = survey(tables, *oldest);
        if (found.spared < found.head) {
            return Error(Errc::limit_reached,
                         concat("topic '", topic, "' has ", channels.size(),
                                " closed publishers with unread samples, over the limit of ",
                                max_draining, ", since the lossless subscriber in ",
                                registry.describe(found.slowest.tenancy.owner()),
                                " does not take them; let it run, or close it"));
        }
        unlink_all(tables, *oldest);
        channels.erase(oldest);
    }
    return {};
}

}  // namespace

Result<Channel> open_channel(const EndpointContext& context, const ChannelRequest& request) {
    const Registry& registry = context.registry();
    const Tables& tables = context.tables();
    const std::vector<Channel> peers = living_at(context, tables.channels, request.address);
    FLOE_TRY(check_peers(registry, request, peers));
    FLOE_TRY(despite_the_dead(context.cleaner,
                              [&] { return cap_draining(registry, request.address.name, peers); }));

    // All that can throw comes before the entry opens.
    std::vector<std::pair<Subscription, bool>> subscribers;
    for (const Subscription& subscription : entries_at(tables.subscribers, request.address)) {
        const bool own = subscription.tenancy.owner() == context.registration.slot();
        if (!subscription.tenancy.is_open() ||
            (own && subscription->ignores_own.load(relaxed) != 0)) {
            continue;
        }
        const auto type = subscription->description.load_type();
        subscribers.emplace_back(subscription, !type || *type == request.type);
    }
    auto channel = occupy_channel(context, request);
    if (!channel) return channel;

    for (const auto& [subscription, same_type] : subscribers) {
        const Rights rights = subscription->writable.contains(request.segment)   ? Rights::write
                              : subscription->readable.contains(request.segment) ? Rights::read
                                                                                 : Rights::none;
        const bool lossless = subscription->lossless.load(relaxed) != 0;
        const LinkKind kind = judge(same_type, lossless, rights, *channel);
        // The limits that were just checked leave room for every link.
        if (!link_up(tables, *channel, subscription, kind, 0)) {
            close(tables, *channel, Phase::closed);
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
    std::vector<Channel> channels;
    for (const Channel& channel : living_at(context, tables.channels, request.address)) {
        const bool own = channel.tenancy.owner() == context.registration.slot();
        if (!channel.tenancy.is_open() || (own && request.ignore_own)) continue;
        const u32 segment = channel->segment.load(relaxed);
        if (segment >= context.segments.size()) return registry.corruption("a channel");
        const bool same_type =
            request.type == nullptr || channel->description.load_type() == *request.type;
        const LinkKind kind = judge(same_type, request.delivery.lossless,
                                    context.segments[segment]->rights(), channel);
        if (kind != LinkKind::attached) {
            return refusal(registry, request.address.name, request.type, channel, kind);
        }
        channels.push_back(channel);
    }
    auto subscription = occupy_subscription(context, request);
    if (!subscription) return subscription;

    const u32 history = request.delivery.lossless
                            ? request.history
                            : std::min(request.history, request.delivery.depth);
    for (const Channel& channel : channels) {
        if (!link_up(tables, channel, *subscription, LinkKind::attached, history)) {
            close(tables, *subscription, Phase::closed);
            return registry.corruption("a channel's links");
        }
    }
    announce(tables);
    return subscription;
}

Error refusal(const Registry& registry, std::string_view topic, const SampleType* type,
              const Channel& channel, LinkKind kind) {
    if (kind == LinkKind::wrong_type && type != nullptr) {
        return two_types(registry, topic, *type, channel);
    }
    const u32 segment = channel->segment.load(relaxed);
    const auto& segments = registry.domain_config().config.segments;
    if (segment >= segments.size()) return registry.corruption("a channel");
    const std::string start =
        concat("topic '", topic, "' is published by ", registry.describe(channel.tenancy.owner()));
    if (kind == LinkKind::unreadable) {
        return {Errc::permission_denied,
                concat(start, ", and ",
                       registry.make_segment(segment)->refusal("read", Rights::read).message())};
    }
    if (kind == LinkKind::never_blocks) {
        return {Errc::delivery_mismatch,
                concat(start,
                       ", which has never_block set and so cannot promise to lose nothing; "
                       "subscribe with keep_latest")};
    }
    if (kind != LinkKind::may_not_block) return registry.corruption("a link");
    return {Errc::permission_denied,
            concat(start, " in segment '", segments[segment].name,
                   "', which this process may only read, so it may not hold that publisher back; "
                   "subscribe with keep_latest, or have the publisher set "
                   "allow_lossless_readers")};
}

}  // namespace floe::detail
