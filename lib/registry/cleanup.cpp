#include "registry/cleanup.hpp"

#include "protocol/readiness.hpp"
#include "protocol/wakeups.hpp"

namespace floe::detail {
namespace {

void release_peers(const Tables& tables, const Channel& channel) noexcept {
    tables.for_each_reader(channel, [&](const Reader& one) { notify(tables, one.subscription); });
}

}  // namespace

void release_peers(const Tables& tables, const Subscription& subscription) noexcept {
    any_link(tables, subscription, [&](Link& /*link*/, LinkState state, const Channel& channel) {
        // A late cleaner may be looking at the next tenant's link, who has done all this itself.
        if (subscription.slot->tenancy.load().generation() != subscription.tenancy.generation()) {
            return true;
        }
        channel->room.ring();
        const TopicKind pattern = channel->description.pattern();
        if (pattern == TopicKind::request) {
            const Subscription client = tables.subscribers[channel->client.load(acquire)];
            if (client) notify(tables, client);
        } else if (pattern == TopicKind::response && channel.tenancy.is_open() &&
                   channel.tenancy.generation() == state.generation() &&
                   channel->lease.revoke(state.generation())) {
            close_responses(channel);
        }
        return false;
    });
}

// Its only reader has gone and discovery does not list it, so there is nobody to tell.
void close_responses(const Channel& channel) noexcept {
    channel.slot->tenancy.move(channel.tenancy, Phase::closed);
}

void tell_peers(const Tables& tables, const Channel& channel) noexcept {
    announce(tables);
    release_peers(tables, channel);
}

// The fence in `announce` also pairs with `Fence::attach`: a peer whose link is missed after it
// sees the entry closed.
template <class Entry>
void close(const Tables& tables, const Occupant<Entry>& endpoint, Phase phase) noexcept {
    endpoint.slot->tenancy.move(endpoint.tenancy, phase);
    announce(tables);
    release_peers(tables, endpoint);
}

template void close(const Tables&, const Channel&, Phase) noexcept;
template void close(const Tables&, const Subscription&, Phase) noexcept;

void close_own(const Tables& tables, const Channel& channel, Phase phase) noexcept {
    if (channel.slot->tenancy.load() == channel.tenancy) roll_forward(channel);
    close(tables, channel, phase);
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
    bury(slot, seen.in(Phase::closing));
    return true;
}

bool Cleaner::check_all() const noexcept {
    bool found = false;
    for (u32 slot = 0, count = registry_.participant_count(); slot < count; ++slot) {
        found = check(slot) || found;
    }
    return found;
}

void Cleaner::bury(u32 slot, Tenancy dead) const noexcept {
    const Tables& tables = registry_.tables();
    TenancyCell& cell = registry_.heartbeat(slot).tenancy;
    // Asked after each lookup: by then another cleaner may have finished, and the slot's next
    // participant may own the entry.
    const auto belongs = [&](Tenancy entry) {
        return entry.owner() == slot && cell.load() == dead;
    };

    const auto end_of_life = [](Tenancy entry) {
        return entry.is_open() || entry.phase() == Phase::buried ? Phase::buried : Phase::closed;
    };

    // Entries that are closed already are woken again, since their closer may have died before
    // that. Subscriptions come first, so that a server that sees a client's channel close finds the
    // client gone.
    tables.subscribers.for_each([&](const Subscription& one) {
        if (belongs(one.tenancy)) close(tables, one, end_of_life(one.tenancy));
    });
    tables.channels.for_each([&](const Channel& one) {
        if (!belongs(one.tenancy)) return;
        if (one.tenancy.is_open()) roll_forward(one);
        close(tables, one, end_of_life(one.tenancy));
    });
    // For an entry that a cleaner closed just before it died, and that has a new tenant by now.
    announce(tables);
    cell.move(dead, Phase::closed);
}

}  // namespace floe::detail
