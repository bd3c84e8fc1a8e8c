#include "registry/cleanup.hpp"

#include "protocol/readiness.hpp"
#include "protocol/wakeups.hpp"
#include "protocol/window.hpp"

namespace floe::detail {
namespace {

void release_peers(const Registry& registry, const Channel& channel) noexcept {
    const Tables& tables = registry.tables();
    tables.for_each_reader(channel, [&](const Reader& one) { notify(tables, one.subscription); });
    tell_siblings(tables, channel);
}

/// Calls `visit(channel, state)` for each channel that the subscription has a link to.
template <class Visit>
void for_each_linked(const Tables& tables, const Subscription& subscription, Visit visit) {
    any_link(tables, subscription, [&](Link& /*link*/, LinkState state, const Channel& channel) {
        // A late cleaner may be looking at another's link. Whoever vacated the entry has done all.
        if (!subscription.same_tenant()) return true;
        visit(channel, state);
        return false;
    });
}

/// Tells a client that its server has gone, or closes the channel of a client that has.
void end_session(const Registry& registry, const Channel& channel, LinkState state) noexcept {
    const Tables& tables = registry.tables();
    const TopicKind kind = channel->endpoint.topic_kind();
    ServiceChannel& service = registry.service_of(channel);
    if (kind == TopicKind::requests) {
        const Subscription client = tables.subscriptions[service.client.load(acquire)];
        if (client) notify(tables, client);
    } else if (kind == TopicKind::responses && channel.tenancy.is_open() &&
               is_about(state, channel) && service.lease.revoke(state.generation())) {
        close_responses(channel);
    }
}

/// Closes the children that the pattern's owner has not taken, even one that is still being made.
void close_children(const Registry& registry, const Subscription& pattern) noexcept {
    registry.tables().subscriptions.for_each([&](Subscription child) {
        // Its maker may hand it over meanwhile, which changes its tenancy once.
        for (int attempt = 0; attempt < 2; ++attempt, child.tenancy = child.row->tenancy.load()) {
            if (!child.tenancy.is_open() || child->parent.load(acquire) != ref_to(pattern).bits() ||
                child->accepted.load(acquire) != 0 ||
                child->endpoint.topic_kind() == TopicKind::pattern) {
                return;
            }
            close(registry, child, Phase::closed);
        }
    });
}

/// Tells the subscribers that it has traced, and their publishers, that they can stop.
void end_tracing(const Tables& tables, const Subscription& tracer) noexcept {
    tables.subscriptions.for_each([&](const Subscription& one) {
        if (!one.tenancy.is_open() || one->tracer.load(acquire) != ref_to(tracer).bits()) return;
        tell_publishers(tables, one);
        notify(tables, one);
    });
}

void wake_peers(const Registry& registry, const Channel& channel) noexcept {
    release_peers(registry, channel);
}

void wake_peers(const Registry& registry, const Subscription& subscription) noexcept {
    for_each_linked(registry.tables(), subscription,
                    [](const Channel& channel, LinkState /*state*/) { wake(channel->room); });
}

}  // namespace

void release_peers(const Registry& registry, const Subscription& subscription) noexcept {
    for_each_linked(registry.tables(), subscription, [&](const Channel& channel, LinkState state) {
        wake(channel->room);
        end_session(registry, channel, state);
    });
    if (subscription->has(Wish::timestamps) || subscription->tracer.load(relaxed) != 0) {
        tell_publishers(registry.tables(), subscription);
    }
    const TopicKind kind = subscription->endpoint.topic_kind();
    if (kind == TopicKind::pattern) close_children(registry, subscription);
    if (kind == TopicKind::tracer) end_tracing(registry.tables(), subscription);
}

// Its only reader has gone and discovery does not list it, so there is nobody to tell.
void close_responses(const Channel& channel) noexcept {
    channel.row->tenancy.move(channel.tenancy, Phase::closed);
}

// The fence in `announce` also pairs with `Fence::attach`: a peer whose link is missed after it
// sees the entry closed.
template <class Entry>
void close(const Registry& registry, const Occupant<Entry>& endpoint, Phase phase) noexcept {
    endpoint.row->tenancy.move(endpoint.tenancy, phase);
    announce(registry.tables());
    release_peers(registry, endpoint);
}

template <class Entry>
void set_offered(const Registry& registry, const Occupant<Entry>& endpoint, bool offered) noexcept {
    if (endpoint->endpoint.is_offered() != offered)
        endpoint->endpoint.withdrawn.fetch_add(1, release);
    announce(registry.tables());
    wake_peers(registry, endpoint);
}

template void close(const Registry&, const Channel&, Phase) noexcept;
template void close(const Registry&, const Subscription&, Phase) noexcept;
template void set_offered(const Registry&, const Channel&, bool) noexcept;
template void set_offered(const Registry&, const Subscription&, bool) noexcept;

void close_written(const Registry& registry, const Channel& channel, Phase phase) noexcept {
    if (channel.tenancy.is_open()) roll_forward(registry.tables(), channel);
    close(registry, channel, phase);
}

bool Cleaner::check(u32 slot) const noexcept {
    if (slot >= registry_.participant_count()) return false;
    TenancyCell& cell = registry_.heartbeat(slot).tenancy;
    const Tenancy seen = cell.load();
    if (seen.is_closed()) return false;
    // A participant holds its life lock for longer than its entry is open. So if the lock is free
    // and the entry is still the one seen, that participant is dead.
    if (seen.is_open()) {
        if (locks_.is_alive(slot)) return false;
        cell.move(seen, Phase::closing);
    }
    clean_up(slot, seen.in(Phase::closing));
    return true;
}

bool Cleaner::check_all() const noexcept {
    bool found = false;
    for (u32 slot = 0, count = registry_.participant_count(); slot < count; ++slot) {
        found = check(slot) || found;
    }
    return found;
}

void Cleaner::clean_up(u32 slot, Tenancy dead) const noexcept {
    const Tables& tables = registry_.tables();
    TenancyCell& cell = registry_.heartbeat(slot).tenancy;
    // Asked after each lookup: by then another cleaner may have finished, and the slot's next
    // participant may own the entry.
    const auto belongs = [&](Tenancy entry) {
        return entry.owner() == slot && !entry.is_vacant() && cell.load() == dead;
    };
    const auto end_of_life = [](Tenancy entry) {
        return entry.is_open() || entry.phase() == Phase::dead ? Phase::dead : Phase::closed;
    };

    // The peers of entries that are closed already are woken again, since the closer may have died
    // before that. Subscriptions come first, so that a server that sees a client's channel close
    // finds the client gone.
    tables.subscriptions.for_each([&](const Subscription& one) {
        if (belongs(one.tenancy)) close(registry_, one, end_of_life(one.tenancy));
    });
    tables.channels.for_each([&](const Channel& one) {
        if (belongs(one.tenancy)) close_written(registry_, one, end_of_life(one.tenancy));
    });
    // It may have handed a child to a pattern, and died before saying so.
    tables.subscriptions.for_each_labelled(pattern_address.label(),
                                           [&](const Subscription& one) { notify(tables, one); });
    cell.move(dead, Phase::dead);
    announce(tables);
}

}  // namespace floe::detail
