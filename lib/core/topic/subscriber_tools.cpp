// What only an untyped subscriber can do, for tools that follow whatever topics there are.

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "core/topic/subscriber_core.hpp"
#include "registry/allocation.hpp"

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
        if (has_ring_for(channel, depth)) continue;
        if (!has_spare_room(registry, ring_bytes(depth, channel->slot_bytes.load(relaxed)))) {
            return Error(Errc::limit_reached,
                         concat("a depth of ", depth, " on topic ",
                                quote(name_of(tables.heap, subscription->endpoint)),
                                " would leave less than half of the registry to others; raise "
                                "[limits] registry_mib"));
        }
        const auto ring = allocate_ring(registry, channel, depth);
        if (!ring) return ring.error();
        rings.push_back(*ring);
    }
    for (const NewRing& ring : rings) ring.install();
    tell_publishers(tables, subscription);
    const u32 before = subscription->depth.load(relaxed);
    if (subscription->least_depth.load(relaxed) == 0)
        subscription->least_depth.store(before, relaxed);
    subscription->depth.store(std::max(depth, before), release);  // Pairs with `depth_in`.
    return {};
}

}  // namespace

Sender SubscriberCore::last_sender() const {
    Sender sender;
    if (last_feed_ == nullptr || !last_feed_->readable || fork_guard_.inherited()) return sender;
    const Channel& channel = last_feed_->channel;
    const u32 history = std::min(channel->history.load(acquire), max_depth);
    std::string attributes =
        load_bytes(participant_->tables().heap, channel->endpoint.attributes.load());
    if (channel->endpoint.id.load(acquire) == last_feed_->publisher && channel.same_tenant()) {
        sender.history = history;
        sender.attributes = std::move(attributes);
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
    if (delivery().lossless || depth > max_deepened) {
        return Error(Errc::invalid_argument,
                     concat("the subscriber of topic '", *topic_, "' cannot get a depth of ", depth,
                            "; it must be keep_latest, and the depth at most ", max_deepened));
    }
    FLOE_TRY(participant_->with_spare_room(
        [&] { return raise_depth(participant_->registry(), subscription_, depth); },
        deadline_after(registry_patience)));
    feeds_.deepen(depth);
    return {};
}

std::optional<u64> SubscriberCore::retire() {
    if (fork_guard_.inherited()) return std::nullopt;
    const Tables& tables = participant_->tables();
    const auto is_in_use = [&] {
        const auto is_open = [](Link& /*link*/, LinkState state, const Channel& channel) {
            return is_about(state, channel) && channel.tenancy.is_open();
        };
        // In this order, since a channel that has closed publishes no more.
        return any_link(tables, subscription_, is_open) || has_unread(tables, subscription_);
    };
    std::optional<u64> lost;
    // With the mutex held, no channel is between finding this subscription and linking to it.
    const auto close_if_idle = [&]() -> Result<void> {
        if (is_in_use()) return {};
        lost = backlog().skipped;
        subscription_.row->tenancy.move(subscription_.tenancy, Phase::closing);
        return {};
    };
    if (!is_in_use())
        static_cast<void>(
            participant_->with_spare_room(close_if_idle, deadline_after(registry_patience)));
    return lost;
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
