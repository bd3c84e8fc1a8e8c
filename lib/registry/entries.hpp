#pragma once

// Finding entries by name, and giving them tenants. Only the latter needs the registry mutex.

#include <string>
#include <vector>

#include "floe/options.hpp"
#include "registry/cleanup.hpp"
#include "registry/registration.hpp"

namespace floe::detail {

/// Whoever makes an endpoint.
struct EndpointContext {
    const Registration& registration;
    const Cleaner& cleaner;
    const std::vector<std::unique_ptr<Segment>>& segments;

    const Registry& registry() const noexcept { return registration.registry(); }
    const Tables& tables() const noexcept { return registration.registry().tables(); }
};

struct ChannelRequest {
    Address address;
    const SampleType& type;
    const PublisherOptions& options;
    u32 segment;
    const Subscription* client = nullptr;  ///< For requests and responses.
    const Subscription* server = nullptr;  ///< For responses.
};

struct SubscriptionRequest {
    Address address;
    const SampleType* type = nullptr;  ///< Null accepts any.
    Delivery delivery = keep_latest(1);
    u32 history = 0;
    u32 segment = 0;  ///< For a server.
    bool ignore_own = false;
};

/// The entries whose last tenant, closed or not, was at the address.
template <class Entry>
std::vector<Occupant<Entry>> entries_at(const Table<Entry>& table, const Address& address) {
    std::vector<Occupant<Entry>> found;
    table.for_each_labelled(address.hash(), [&](const Occupant<Entry>& occupant) {
        if (occupant->description.is_at(address)) found.push_back(occupant);
    });
    return found;
}

/// The same, once the dead among their owners are cleaned up. The dead must refuse nobody, give no
/// history, and drain before their successors.
template <class Entry>
std::vector<Occupant<Entry>> living_at(const EndpointContext& context, const Table<Entry>& table,
                                       const Address& address) {
    std::vector<Occupant<Entry>> found = entries_at(table, address);
    for (Occupant<Entry>& one : found) {
        const u32 owner = one.tenancy.owner();
        if (one.tenancy.is_open() && owner != context.registration.slot())
            context.cleaner.check(owner);
        one.tenancy = one.slot->tenancy.load();
    }
    return found;
}

/// Runs `attempt` again if it was refused and a dead participant may have been the cause.
template <class Attempt>
auto despite_the_dead(const Cleaner& cleaner, Attempt attempt) {
    auto outcome = attempt();
    if (outcome) return outcome;
    cleaner.check_all();
    return attempt();
}

/// Each opens an entry that has no links yet.
Result<Channel> occupy_channel(const EndpointContext& context, const ChannelRequest& request);
Result<Subscription> occupy_subscription(const EndpointContext& context,
                                         const SubscriptionRequest& request);

/// The error for the limit that `[limits] key` sets on `holder`, such as "domain".
Error table_full(const Registry& registry, const Address& address, const char* holder, u32 limit,
                 const char* key);

}  // namespace floe::detail
