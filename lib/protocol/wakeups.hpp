#pragma once

// Waking subscribers, and through them the wait sets that they are attached to.

#include "platform/doorbell.hpp"
#include "protocol/tables.hpp"

namespace floe::detail {

/// Tells a wait set to look at one source. Safe in a signal handler.
inline void wake(SubscriptionEntry& wait_set, u32 source) noexcept {
    // Pairs with `Agenda::scan`.
    wait_set.woken[source / 64 % wait_set_words].fetch_or(u64{1} << source % 64, release);
    wake(wait_set.bell);
}

/// Which of those at a channel's `group_bell` a wake-up is for. Some may share a bit.
inline u32 group_mask(const Subscription& subscription) noexcept {
    return 1U << subscription.index % 32;
}

/// Wakes subscribers, the last of them when it is destroyed. Those who sleep at one channel's
/// `group_bell` share a system call. Safe in a signal handler.
class Wakeups {
public:
    explicit Wakeups(const Tables& tables) noexcept : tables_(tables) {}
    Wakeups(const Wakeups&) = delete;
    Wakeups& operator=(const Wakeups&) = delete;
    ~Wakeups() { wake_group(); }

    void add(const Subscription& subscription) noexcept {
        const u32 sleeping = count_wakeup(subscription->bell);
        if (sleeping == Doorbell::asleep) backend::wake(subscription->bell);
        if (sleeping >= Doorbell::asleep_in_group) {
            if (sleeping != group_) wake_group();
            group_ = sleeping;
            mask_ |= group_mask(subscription);
        }
        if (const Route route{subscription->route.load(acquire)}) {  // Pairs with `set_route`.
            if (const Subscription set = tables_.subscriptions[route.wait_set()]) {
                wake(*set.entry, route.source());
            }
        }
    }

private:
    void wake_group() noexcept {
        if (mask_ == 0) return;
        if (const Channel channel = tables_.channels[group_ - Doorbell::asleep_in_group]) {
            channel->group_bell.fetch_add(1, seq_cst);  // Pairs with `wait_in_group`.
            backend::wake_group(channel->group_bell, mask_);
        }
        mask_ = 0;
    }

    const Tables& tables_;
    u32 group_ = 0;  ///< The `sleeping` of those in `mask_`.
    u32 mask_ = 0;
};

inline void wake(const Tables& tables, const Subscription& subscription) noexcept {
    Wakeups(tables).add(subscription);
}

inline void set_route(const Subscription& subscription, Route route) noexcept {
    subscription->route.store(route.bits(), release);
    // Whoever misses the route has made their change where the wait set's next look will see it.
    fence(Fence::route);
}

/// Makes the subscriber look at its links again.
inline void notify(const Tables& tables, const Subscription& subscription) noexcept {
    subscription->changes.fetch_add(1, release);  // Pairs with its load at each take.
    fence(Fence::notify);
    wake(tables, subscription);
}

/// After a channel has opened or closed: makes the topic's other publishers count again. Until an
/// opener has done this, it must not publish.
inline void tell_siblings(const Tables& tables, const Channel& channel) noexcept {
    if (channel->has(Trait::unordered)) return;
    tables.for_each_open_sibling(channel, [](const Channel& other) {
        other->changes.fetch_add(1, release);  // Pairs with `Writer::adapt`.
    });
}

inline constexpr Address discovery_address{TopicKind::discovery, ""};
inline constexpr Address pattern_address{TopicKind::pattern, ""};

/// Tells the discoveries that `is_wanted` picks to compare the domain with their last look.
template <class IsWanted>
void announce_to(const Tables& tables, IsWanted is_wanted) noexcept {
    // A discovery whose entry this misses will see the change at its first look.
    fence(Fence::announce);
    constexpr u32 label = discovery_address.label();
    tables.subscriptions.for_each_labelled(label, [&](const Subscription& discovery) {
        if (discovery.tenancy.is_open() && is_wanted(discovery)) notify(tables, discovery);
    });
}

/// After a participant or an endpoint has opened, closed or changed.
inline void announce(const Tables& tables) noexcept {
    announce_to(tables, [](const Subscription& /*any*/) { return true; });
}

}  // namespace floe::detail
