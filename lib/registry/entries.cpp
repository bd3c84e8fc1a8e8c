#include "registry/entries.hpp"

#include "base/text.hpp"
#include "format/terms.hpp"
#include "protocol/links.hpp"
#include "protocol/ring.hpp"
#include "protocol/wakeups.hpp"
#include "protocol/window.hpp"
#include "registry/allocation.hpp"
#include "registry/backlog.hpp"

namespace floe::detail {
namespace {

/// Just below where a stamp's 46 bits wrap, so that every run does.
constexpr u64 first_sequence = Stamp::number_mask - 500;

/// A search for a free entry starts at the one last taken, since those before it tend to stay.
u32 index_to_try(const Atomic<u32>& last, u32 step, u32 count) noexcept {
    return (std::min(last.load(relaxed), count) + step) % count;
}

/// A channel that is closed and drained, else a new one, else one that only `keep_latest`
/// subscribers have yet to drain.
Result<Channel> find_channel(const EndpointContext& context, const Address& address) {
    const Registry& registry = context.registry();
    const Tables& tables = registry.tables();
    std::vector<Channel> evictable;
    std::vector<u32> awaited;  // For each other closed one, the participant that it waits for.
    for (const bool last_pass : {false, true}) {
        if (last_pass) context.cleaner.check_all();
        const u32 count = tables.channels.size();
        for (u32 step = 0; step < count; ++step) {
            const u32 index = index_to_try(registry.header().last_channel, step, count);
            const Channel channel = tables.channels[index];
            if (!channel || !channel.tenancy.is_closed()) continue;
            if (channel.tenancy.is_vacant()) return channel;
            const Survey found = survey(tables, channel);
            if (found.is_drained()) return channel;
            if (!last_pass) continue;
            if (found.spared >= found.head) evictable.push_back(channel);
            awaited.push_back(found.slowest.tenancy.owner());
        }
        if (tables.channels.size() < tables.channels.capacity) return registry.add_channel();
    }
    if (!evictable.empty()) return choose_to_drop(tables, evictable);
    std::string cause;
    std::ptrdiff_t most = 0;
    for (const u32 slot : awaited) {
        const std::ptrdiff_t count = std::count(awaited.begin(), awaited.end(), slot);
        if (count <= most) continue;
        most = count;
        cause = concat(", of which ", count, " have closed and wait for ", registry.describe(slot),
                       " to take their samples");
    }
    return table_full(registry, address, "domain", tables.channels.capacity, "publishers", cause);
}

Result<Subscription> find_subscription(const Registry& registry, const Address& address,
                                       const Peers& peers) {
    const auto& table = registry.tables().subscriptions;
    const u32 per_topic = registry.limits().subscribers_per_topic;
    const auto stands = [](const Subscription& peer) {
        return !peer.row->tenancy.load().is_closed();
    };
    if (static_cast<u32>(std::count_if(peers.subscriptions.begin(), peers.subscriptions.end(),
                                       stands)) >= per_topic) {
        return table_full(registry, address, "that topic in domain", per_topic,
                          "subscribers_per_topic");
    }
    for (u32 step = 0, count = table.size(); step < count; ++step) {
        const Subscription one =
            table[index_to_try(registry.header().last_subscription, step, count)];
        if (one && one.tenancy.is_closed()) return one;
    }
    if (table.size() < table.capacity) return registry.add_subscription();
    return table_full(registry, address, "domain", table.capacity, "subscribers");
}

/// What a new endpoint says of itself.
struct Description {
    Address address;
    std::vector<SampleType> types;
    std::string_view attributes;
    const Terms& terms;
    bool offered;
    Id participant;
};

/// The topic's own block, and one with `types` in it, where the peers have them.
std::pair<Block, Block> shared_blocks(const Heap& heap, const Peers& peers,
                                      const std::string& types) {
    std::pair<Block, Block> found;
    const auto look_at = [&](const auto& peer) {
        found.first = peer->endpoint.topic.load();
        if (const Block theirs = peer->endpoint.types.load();
            !found.second && theirs.bytes() == types.size() && load_bytes(heap, theirs) == types) {
            found.second = theirs;
        }
    };
    std::for_each(peers.channels.begin(), peers.channels.end(), look_at);
    std::for_each(peers.subscriptions.begin(), peers.subscriptions.end(), look_at);
    return found;
}

Result<void> describe(const EndpointContext& context, EndpointRecord& endpoint,
                      const Description& description, const Peers& peers) {
    const Registry& registry = context.registry();
    const std::string_view name = description.address.name;
    const std::string encoded = description.types.empty() ? "" : encode_types(description.types);
    const auto [shared_topic, shared_types] = shared_blocks(context.tables().heap, peers, encoded);

    const Result<Block> topic =
        shared_topic || name.empty()
            ? shared_topic
            : allocate_copy(registry, concat(std::string(sizeof(TopicRecord), '\0'), name));
    if (!topic) return topic.error();
    const Result<Block> types = shared_types ? shared_types : allocate_copy(registry, encoded);
    if (!types) return types.error();
    const Result<Block> attributes = allocate_copy(registry, description.attributes);
    if (!attributes) return attributes.error();
    const Result<Block> terms = allocate_copy(registry, encode_terms(description.terms));
    if (!terms) return terms.error();

    // A reader that sees any of these stores also sees that the entry was vacated.
    endpoint.id.store(registry.new_id(), release);
    endpoint.participant.store(description.participant, release);
    endpoint.topic.store(*topic);
    endpoint.types.store(*types);
    endpoint.attributes.store(*attributes);
    endpoint.terms.store(*terms);
    endpoint.kind.store(static_cast<u32>(description.address.kind), release);
    endpoint.withdrawn.store(description.offered ? 0 : 1, release);
    return {};
}

template <class List>
void make_empty(List& list) noexcept {
    list.count.store(0, release);
    for (BlockCell& page : list.pages) page.store({});
}

/// The bit, if it is `set`.
template <class Flag>
u32 bit(bool set, Flag flag) noexcept {
    return set ? static_cast<u32>(flag) : 0;
}

}  // namespace

u32 affordable_depth(const Registry& registry, u32 slot_bytes, u32 least, u32 wanted) noexcept {
    const u64 while_nearly_empty =
        excess(registry.heap_capacity() / 32, registry.header().heap_used.load(relaxed));
    for (wanted = std::min(wanted, max_deepened); wanted > least; wanted /= 2) {
        const u64 bytes = ring_bytes(wanted, slot_bytes);
        if (wanted > max_depth ? bytes <= while_nearly_empty : has_spare_room(registry, bytes))
            return wanted;
    }
    return least;
}

bool has_ring_for(const Channel& channel, u32 depth) noexcept {
    const auto is_there = [](const BlockCell& ring) { return static_cast<bool>(ring.load()); };
    return std::any_of(channel->rings + ring_level_for(depth), std::end(channel->rings), is_there);
}

Result<NewRing> allocate_ring(const Registry& registry, const Channel& channel, u32 depth) {
    depth = std::max(depth, channel->history.load(relaxed));
    if (has_ring_for(channel, depth)) return NewRing{};
    const u32 level = ring_level_for(depth);
    const u32 slot_bytes = std::min(channel->slot_bytes.load(relaxed), most_slot_bytes);
    const auto block = allocate(registry, u64{ring_length(level)} * std::max(slot_bytes, 1U));
    if (!block) return block.error();
    return NewRing{&channel->rings[level], *block};
}

u32 traits_of(const ChannelRequest& request) noexcept {
    const PublisherOptions& options = request.options;
    return bit(options.allow_lossless_readers, Trait::lossless_readers) |
           bit(options.never_block, Trait::never_blocks) |
           bit(options.exclusive, Trait::exclusive) |
           bit(request.address.kind == TopicKind::responses, Trait::unordered) |
           bit(options.timestamps || options.replays, Trait::timestamps) |
           bit(options.replays, Trait::replays);
}

Footprint footprint_of(const EndpointContext& context, const ChannelRequest& request) noexcept {
    const Segment& segment = context.segments[request.segment];
    const SampleType& type = request.type;
    const bool replays = request.options.replays;
    const u32 for_samples = slot_capacity(segment, request.address.kind, type);
    const u32 pool = segment.choose_pool(Placement(type), type.payload.size);
    u64 chunk_size = ChannelEntry::any_chunk_size;
    if (type.has_fixed_size() && for_samples != 0 && !replays) {
        chunk_size = 0;
    } else if (type.has_fixed_size() && pool != Segment::no_pool) {
        chunk_size = segment.geometry(pool).size();
    }
    return {request.segment, chunk_size,
            ring_capacity(for_samples, replays) + u32{sizeof(RingSlot)}, request.options.history,
            traits_of(request)};
}

Footprint footprint_of(const Channel& channel) noexcept {
    return {channel->segment.load(relaxed), channel->chunk_size.load(relaxed),
            channel->slot_bytes.load(relaxed), channel->history.load(relaxed),
            channel->traits.load(relaxed)};
}

Rights rights_of(const Tables& tables, const Subscription& subscription, const Segment& segment) {
    const Segment::Access& access = segment.access();
    if (access.is_open_to_all) return Rights::write;
    const auto who = decode_credentials(load_bytes(tables.heap, subscription->credentials.load()));
    return who ? rights_to(access.grant, access.creator, *who) : Rights::none;
}

u32 slot_capacity(const Segment& segment, TopicKind kind, const SampleType& type) noexcept {
    if (kind == TopicKind::events) return event_slot_bytes - u32{sizeof(RingSlot)};
    if (!segment.access().is_open_to_all) return 0;
    return slot_bytes_for(type) - u32{sizeof(RingSlot)};
}

Result<Channel> prepare_channel(const EndpointContext& context, const ChannelRequest& request,
                                const Peers& peers, u32 depth) {
    const Registry& registry = context.registry();
    const PublisherOptions& options = request.options;
    auto found = find_channel(context, request.address);
    if (!found) return found;
    Channel& channel = *found;
    registry.header().last_channel.store(channel.index, relaxed);
    vacate(registry, channel);

    const u64 first = std::max(channel->head.load(relaxed), first_sequence);
    channel->head.store(first, release);
    raise_tail(channel, first);
    channel->first.store(first, release);
    channel->armed.store(0, relaxed);
    channel->blocked.store(0, relaxed);
    channel->room.sleeping.store(Doorbell::awake, relaxed);
    const Footprint footprint = footprint_of(context, request);
    channel->history.store(footprint.history, release);
    channel->segment.store(footprint.segment, release);
    channel->traits.store(footprint.traits, release);
    channel->slot_bytes.store(footprint.slot_bytes, release);
    channel->chunk_size.store(footprint.chunk_size, relaxed);
    channel->max_loans.store(options.max_loans, relaxed);
    for (Atomic<u64>* counter : {&channel->refused_loans, &channel->all_loaned_at,
                                 &channel->timeouts, &channel->held_back_by}) {
        counter->store(0, relaxed);
    }
    make_empty(channel->backlinks);

    for (BlockCell& ring : channel->rings) ring.store({});
    channel->level.store(ring_level_for(std::max(depth, options.history)), release);
    const auto allocated = allocate_ring(registry, channel, depth);
    if (!allocated) return allocated.error();
    allocated->install();
    const Ring ring(registry.tables().heap, *channel.entry);
    if (!ring) return registry.corruption("the heap");
    ring.clear();

    FLOE_TRY(describe(context, channel->endpoint,
                      {request.address,
                       {request.type},
                       options.attributes,
                       options.terms,
                       options.offered,
                       context.registration.id()},
                      peers));
    registry.tables().channels.set_label(channel.index, request.address.label());
    channel.tenancy = channel.tenancy.successor(context.registration.slot());
    return found;
}

Result<Subscription> prepare_subscription(const EndpointContext& context,
                                          const SubscriptionRequest& request, const Peers& peers) {
    const Registry& registry = context.registry();
    auto found = despite_the_dead(
        context.cleaner, [&] { return find_subscription(registry, request.address, peers); });
    if (!found) return found;
    Subscription& subscription = *found;
    registry.header().last_subscription.store(subscription.index, relaxed);
    vacate(registry, subscription);

    // Release, so that a reclaimer who sees these also sees that the last tenant has let go.
    make_empty(subscription->links);
    subscription->pin_count.store(0, release);
    const u32 depth = request.delivery.depth;
    subscription->least_depth.store(request.wanted_depth > depth ? depth : 0, relaxed);
    subscription->depth.store(std::max(depth, request.wanted_depth), release);
    subscription->lossless.store(request.delivery.lossless ? 1 : 0, release);
    subscription->bell.sleeping.store(Doorbell::awake, relaxed);
    subscription->route.store(0, relaxed);
    for (Atomic<u64>* word :
         {&subscription->lost, &subscription->missed_deadlines, &subscription->refused_takes,
          &subscription->unmatched, &subscription->tracer, &subscription->trace_head}) {
        word->store(0, relaxed);
    }
    subscription->trace.store({});
    subscription->trace_users.store(0, relaxed);
    const Timeout deadline = request.options.deadline;
    subscription->deadline.store(
        deadline != forever ? static_cast<u64>(std::chrono::nanoseconds(deadline).count()) : 0,
        relaxed);
    subscription->wishes.store(bit(request.options.timestamps, Wish::timestamps) |
                                   bit(request.only_unblockable, Wish::only_unblockable) |
                                   bit(request.options.ignore_own, Wish::ignore_own),
                               release);
    const Subscription& parent = request.parent;
    subscription->parent.store(parent ? ref_to(parent).bits() : 0, release);
    subscription->accepted.store(0, release);

    const u64 pin_bytes = request.address.name.empty() ? 0 : request.options.max_held * sizeof(u64);
    const auto pins = pin_bytes != 0 ? allocate(registry, pin_bytes) : Block();
    if (!pins) return pins.error();
    subscription->pins.store(*pins);
    const bool has_groups = !registry.domain_config().registry.writers.empty();
    const bool receives = pin_bytes != 0 || request.address.kind == TopicKind::pattern;
    const auto credentials =
        parent ? parent->credentials.load()
               : allocate_copy(registry, has_groups && receives
                                             ? encode_credentials(context.segments.credentials())
                                             : "");
    if (!credentials) return credentials.error();
    subscription->credentials.store(*credentials);

    Description description{
        request.address,
        {},
        request.options.attributes,
        request.options.terms,
        request.offered,
        parent ? parent->endpoint.participant.load(relaxed) : context.registration.id()};
    for (const SampleType* type : {request.type, request.sent_type}) {
        if (type != nullptr) description.types.push_back(*type);
    }
    FLOE_TRY(describe(context, subscription->endpoint, description, peers));
    registry.tables().subscriptions.set_label(subscription.index, request.address.label());
    subscription.tenancy = subscription.tenancy.successor(context.registration.slot());
    return found;
}

void open_entry(const Tables& tables, const Channel& channel) noexcept {
    channel.row->tenancy.store(channel.tenancy);
    tell_siblings(tables, channel);
}

void open_entry(const Tables& /*tables*/, const Subscription& subscription) noexcept {
    subscription.row->tenancy.store(subscription.tenancy);
}

Result<Subscription> open_doorbell(const EndpointContext& context, TopicKind kind,
                                   std::string attributes) {
    SubscriptionRequest request{{kind, ""}};
    request.options.attributes = std::move(attributes);
    auto subscription = prepare_subscription(context, request, {});
    if (subscription) open_entry(context.tables(), *subscription);
    return subscription;
}

Result<void> make_room_for_link(const Registry& registry, const Subscription& subscription) {
    return reserve(registry, subscription->links, next_link(registry.tables(), subscription) + 1);
}

Result<NewRing> make_room_for_reader(const Registry& registry, const Channel& channel, u32 depth) {
    FLOE_TRY(reserve(registry, channel->backlinks, next_backlink(registry.tables(), channel) + 1));
    return allocate_ring(registry, channel, depth);
}

Error table_full(const Registry& registry, const Address& address, const char* holder, u32 limit,
                 const char* key, const std::string& cause) {
    return {Errc::limit_reached,
            concat("no room for ",
                   address.name.empty() ? "a wait set, listener, discovery or the like"
                                        : "an endpoint on topic " + quote(address.name),
                   ": ", holder, " '", registry.domain(), "' is at its limit of ", limit, cause,
                   "; close an endpoint, or raise [limits] ", key)};
}

}  // namespace floe::detail
