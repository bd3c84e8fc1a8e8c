#pragma once

// Finding entries by name, and giving them tenants. Only the latter needs the registry mutex.
//
// An endpoint is made in three steps. All that can fail comes first, while its entry is vacant and
// so nobody's concern. One store then opens it, and last it is linked.

#include <string>
#include <vector>

#include "floe/options.hpp"
#include "protocol/description.hpp"
#include "protocol/links.hpp"
#include "registry/cleanup.hpp"
#include "registry/registration.hpp"
#include "registry/segments.hpp"

namespace floe::detail {

/// The participant that makes an endpoint.
struct EndpointContext {
    const Registration& registration;
    const Cleaner& cleaner;
    const Segments& segments;

    const Registry& registry() const noexcept { return registration.registry(); }
    const Tables& tables() const noexcept { return registration.registry().tables(); }
};

struct ChannelRequest {
    Address address;
    const SampleType& type;
    const PublisherOptions& options;
    u32 segment;
};

struct SubscriptionRequest {
    Address address;
    const SampleType* type = nullptr;  ///< Null accepts any.
    Delivery delivery = keep_latest(1);
    SubscriberOptions options{};
    const SampleType* sent_type = nullptr;  ///< For a server or a client.
    bool offered = true;
    IfWithdrawn if_withdrawn = IfWithdrawn::nothing;
    Subscription parent{};          ///< The pattern whose child it is to be, if any.
    bool only_unblockable = false;  ///< See `Wish`.
    u32 wanted_depth = 0;           ///< More than its delivery's, where there is spare room.
};

/// The entries at an address that are not vacant.
template <class Entry>
std::vector<Occupant<Entry>> entries_at(const Tables& tables, const Table<Entry>& table,
                                        const Address& address) {
    std::vector<Occupant<Entry>> found;
    table.for_each_labelled(address.label(), [&](const Occupant<Entry>& occupant) {
        if (is_at(tables.heap, occupant->endpoint, address)) found.push_back(occupant);
    });
    return found;
}

/// Cleans up after the dead among their owners, and updates their tenancies. The dead must refuse
/// nobody, and give no history.
template <class Entry>
void check_owners(const EndpointContext& context, std::vector<Occupant<Entry>>& entries) noexcept {
    for (Occupant<Entry>& one : entries) {
        const u32 owner = one.tenancy.owner();
        if (one.tenancy.is_open() && owner != context.registration.slot()) {
            context.cleaner.check(owner);
        }
        one.tenancy = one.row->tenancy.load();
    }
}

/// All the entries of one topic that are not vacant.
struct Peers {
    Peers() = default;
    Peers(const Tables& tables, const Address& address)
        : channels(entries_at(tables, tables.channels, address)),
          subscriptions(entries_at(tables, tables.subscriptions, address)) {}

    std::vector<Channel> channels;
    std::vector<Subscription> subscriptions;
};

/// Runs `attempt` again if it was refused and a dead participant may have been the cause.
template <class Attempt>
auto despite_the_dead(const Cleaner& cleaner, Attempt attempt) {
    auto outcome = attempt();
    if (outcome) return outcome;
    cleaner.check_all();
    return attempt();
}

/// Bits of `Trait`.
u32 traits_of(const ChannelRequest& request) noexcept;

/// How many bytes of a small sample the channel's ring slots hold. 0 if every sample takes a chunk.
u32 slot_capacity(const Segment& segment, TopicKind kind, const SampleType& type) noexcept;

/// The same with the room for an original time, which lies at the end of a slot.
constexpr u32 ring_capacity(u32 for_samples, bool replays) noexcept {
    return !replays ? for_samples : for_samples == 0 ? slot_step : u32{max_copied_size};
}

/// What a channel's samples take, and how many of them it keeps.
struct Footprint {
    u32 segment;
    u64 chunk_size;  ///< As in a `ChannelEntry`, like the next.
    u32 slot_bytes;
    u32 history;
    u32 traits;
};
Footprint footprint_of(const EndpointContext& context, const ChannelRequest& request) noexcept;
Footprint footprint_of(const Channel& channel) noexcept;

/// Those of the subscriber's participant.
Rights rights_of(const Tables& tables, const Subscription& subscription, const Segment& segment);

/// Each fills a vacant entry that has no links, and returns it with the tenancy that it is to get.
/// A channel's ring is for `depth`.
Result<Channel> prepare_channel(const EndpointContext& context, const ChannelRequest& request,
                                const Peers& peers, u32 depth);
Result<Subscription> prepare_subscription(const EndpointContext& context,
                                          const SubscriptionRequest& request, const Peers& peers);

void open_entry(const Tables& tables, const Channel& channel) noexcept;
void open_entry(const Tables& tables, const Subscription& subscription) noexcept;

/// A subscription with no topic: that of a wait set, a discovery, a pattern or a tracer.
Result<Subscription> open_doorbell(const EndpointContext& context, TopicKind kind,
                                   std::string attributes = {});

/// A ring that its channel does not have yet. A channel keeps the longest that it is given, so this
/// is installed only once nothing can fail any more.
struct NewRing {
    BlockCell* cell = nullptr;
    Block block;

    void install() const noexcept {
        if (cell != nullptr) cell->store(block);
    }
};

/// As much of `wanted` as there is spare room for, in a ring of such slots, but at least `least`.
/// Nothing has shown yet that more than `max_depth` is needed, so that is only for a heap that is
/// nearly empty.
u32 affordable_depth(const Registry& registry, u32 slot_bytes, u32 least, u32 wanted) noexcept;

bool has_ring_for(const Channel& channel, u32 depth) noexcept;
/// The ring for `depth`, with no block if the channel has one that long.
Result<NewRing> allocate_ring(const Registry& registry, const Channel& channel, u32 depth);

/// Each allocates what `link_up` needs on one side: one more link, or one more backlink and a ring
/// for `depth`.
Result<void> make_room_for_link(const Registry& registry, const Subscription& subscription);
Result<NewRing> make_room_for_reader(const Registry& registry, const Channel& channel, u32 depth);

/// The error for the limit that `[limits] key` sets on `holder`, such as "domain".
Error table_full(const Registry& registry, const Address& address, const char* holder, u32 limit,
                 const char* key, const std::string& cause = {});

}  // namespace floe::detail
