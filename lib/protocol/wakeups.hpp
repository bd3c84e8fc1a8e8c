#pragma once

// Waking a subscriber, and through it the wait set that it is attached to.

#include "protocol/tables.hpp"

namespace floe::detail {

/// One source's place in one wait set. A stale one only makes some wait set look in vain.
class Route {
public:
    constexpr Route() noexcept : bits_(0) {}
    constexpr explicit Route(u32 bits) noexcept : bits_(bits) {}
    constexpr Route(u32 wait_set, u32 source) noexcept : bits_((wait_set + 1) << 16 | source) {}

    constexpr explicit operator bool() const noexcept { return bits_ != 0; }
    constexpr u32 bits() const noexcept { return bits_; }
    /// Its slot in the subscriber table.
    constexpr u32 wait_set() const noexcept { return (bits_ >> 16) - 1; }
    constexpr u32 source() const noexcept { return static_cast<u16>(bits_); }

private:
    u32 bits_;
};

/// Tells a wait set to look at one source. Safe in a signal handler.
inline void ring(SubscriptionEntry& wait_set, u32 source) noexcept {
    // Pairs with `Agenda::scan`.
    wait_set.rung[source / 64 % wait_set_words].fetch_or(u64{1} << source % 64, release);
    wait_set.bell.ring();
}

inline void ring(const Tables& tables, const Subscription& subscription) noexcept {
    subscription->bell.ring();
    if (const Route route{subscription->route.load(acquire)}) {  // Pairs with `set_route`.
        if (const Subscription set = tables.subscribers[route.wait_set()]) {
            ring(*set.entry, route.source());
        }
    }
}

inline void set_route(const Subscription& subscription, Route route) noexcept {
    subscription->route.store(route.bits(), release);
    // Whoever misses the route has made their change where the wait set's next look will see it.
    fence(Fence::route);
}

/// Makes the subscriber look at its links again.
inline void notify(const Tables& tables, const Subscription& subscription) noexcept {
    subscription->changes.fetch_add(1, release);  // Pairs with its load before each take.
    fence(Fence::notify);
    ring(tables, subscription);
}

inline constexpr Address discovery_address{TopicKind::discovery, ""};

/// After an endpoint has opened, closed or changed: tells those who watch the domain.
inline void announce(const Tables& tables) noexcept {
    // A watcher whose entry this misses will see the change at its first look.
    fence(Fence::announce);
    constexpr u32 hash = discovery_address.hash();
    tables.subscribers.for_each_labelled(hash, [&](const Subscription& watcher) {
        if (watcher.tenancy.is_open()) notify(tables, watcher);
    });
}

}  // namespace floe::detail
