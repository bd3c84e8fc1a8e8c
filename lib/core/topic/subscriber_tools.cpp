// What only an untyped subscriber can do, for tools that follow whatever topics there are.

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "core/topic/subscriber_core.hpp"

namespace floe::detail {
namespace {

/// These calls come between takes, and can be tried again. So a peer that is stopped in the
/// registry must not make the caller lose samples.
constexpr std::chrono::milliseconds registry_patience(1);

/// Gives each open channel of the subscription a ring for `depth`, and the subscription that depth.
Result<void> raise_depth(const Registry& registry, const Subscription& subscription, u32 depth) {
    const Tables& tables = registry.tables();
    std::vector<Channel> channels;
    any_link(tables, subscription, [&](Link& /*link*/, LinkState state, const Channel& channel) {
        if (state.kind() == LinkKind::attached && is_about(state, channel) &&
            channel.tenancy.is_open()) {
            channels.push_back(channel);
        }
        return false;
    });
    std::vector<NewRing> rings;
    for (const Channel& channel : channels) {
        const auto ring = allocate_ring(registry, channel, depth);
        if (!ring) return ring.error();
        rings.push_back(*ring);
    }
    for (const NewRing& ring : rings) ring.install();
    tell_publishers(tables, subscription);
    subscription->depth.store(depth, release);
    return {};
}

}  // namespace

Sender SubscriberCore::last_sender() const {
    Sender sender;
    if (last_feed_ == nullptr || !last_feed_->readable || fork_guard_.inherited()) return sender;
    const Channel& channel = last_feed_->channel;
    const u32 history = std::min(channel->history.load(acquire), max_depth);
    if (channel->endpoint.id.load(acquire) == last_feed_->publisher && channel.same_tenant()) {
        sender.history = history;
    }
    const Registry& registry = participant_->registry();
    if (channel.tenancy.owner() >= registry.limits().participants) return sender;
    // A successor writes its id before its name.
    const ParticipantEntry& owner = registry.participant(channel.tenancy.owner());
    std::string name = owner.name.load();
    if (owner.id.load(acquire) == last_feed_->origin) sender.participant = std::move(name);
    return sender;
}

Result<void> SubscriberCore::deepen(u32 depth) {
    if (fork_guard_.inherited()) return inherited_handle();
    const Delivery now = delivery();
    if (now.lossless || depth < now.depth || depth > max_deepened) {
        return Error(Errc::invalid_argument,
                     concat("the subscriber of topic '", *topic_, "' cannot get a depth of ", depth,
                            "; it must be keep_latest, and the depth from its ", now.depth, " to ",
                            max_deepened));
    }
    constexpr u64 rings_in_heap = 32;
    const Registry& registry = participant_->registry();
    if (u64{ring_depth(ring_level_for(depth))} * most_slot_bytes >
        registry.heap_capacity() / rings_in_heap) {
        return Error(Errc::limit_reached,
                     concat("a depth of ", depth, " on topic '", *topic_,
                            "' would take too much of the registry; raise [limits] registry_mib"));
    }
    FLOE_TRY(participant_->with_registry(
        [&](const EndpointContext& /*context*/) {
            return raise_depth(registry, subscription_, depth);
        },
        Timeout::zero(), deadline_after(registry_patience)));
    feeds_.deepen(depth);
    return {};
}

bool SubscriberCore::retire() {
    if (fork_guard_.inherited()) return false;
    const Tables& tables = participant_->tables();
    const auto is_in_use = [&] {
        const auto is_open = [](Link& /*link*/, LinkState state, const Channel& channel) {
            return is_about(state, channel) && channel.tenancy.is_open();
        };
        // In this order, since a channel that has closed publishes no more.
        return any_link(tables, subscription_, is_open) || has_unread(tables, subscription_);
    };
    const u64 lost_before = backlog().skipped;
    if (is_in_use()) return false;
    // With the mutex held, no channel is between finding this subscription and linking to it.
    const auto close_if_idle = [&](const EndpointContext& /*context*/) -> Result<bool> {
        if (is_in_use() || backlog().skipped != lost_before) return false;
        return subscription_.row->tenancy.move(subscription_.tenancy, Phase::closing);
    };
    return participant_
        ->with_registry(close_if_idle, Timeout::zero(), deadline_after(registry_patience))
        .value_or(false);
}

Sender last_sender(const SubscriberCore& core) noexcept {
    return guarded([&]() -> Result<Sender> { return core.last_sender(); }).value_or({});
}

Delivery delivery(const SubscriberCore& core) noexcept {
    return core.delivery();
}

Result<void> deepen(SubscriberCore& core, std::uint32_t depth) noexcept {
    return guarded([&] { return core.deepen(depth); });
}

}  // namespace floe::detail
