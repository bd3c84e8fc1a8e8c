#include "registry/allocation.hpp"

#include <string>
#include <vector>

#include "base/text.hpp"
#include "protocol/description.hpp"
#include "protocol/links.hpp"
#include "protocol/trace.hpp"
#include "protocol/window.hpp"
#include "registry/cleanup.hpp"

namespace floe::detail {
namespace {

u32 list_for(u64 bytes) noexcept {
    const auto log = static_cast<u32>(63 - __builtin_clzll(bytes / granule | 1));
    return std::min(log, FreeRun::lists - 1);
}

/// Does nothing if `run` is no block.
void add_free(const Registry& registry, Block run) noexcept {
    auto* start = registry.tables().heap.find<FreeRun>(run);
    if (start == nullptr) return;
    BlockCell& list = registry.header().free_runs[list_for(run.bytes())];
    start->next.store(list.load());
    list.store(run);
}

/// Cuts `bytes` off the end of one of the shortest free runs that have them.
Block take_free(const Registry& registry, u64 bytes) noexcept {
    for (u32 list = list_for(bytes); list < FreeRun::lists; ++list) {
        BlockCell* cell = &registry.header().free_runs[list];
        // Bounded, since a stray write could make a loop of them.
        for (u64 left = registry.heap_bytes() / granule; left != 0; --left) {
            const Block run = cell->load();
            auto* start = registry.tables().heap.find<FreeRun>(run);
            if (start == nullptr) break;
            if (run.bytes() >= bytes) {
                const u64 rest = (run.bytes() - bytes) / granule * granule;
                cell->store(start->next.load());
                add_free(registry, Block(run.offset(), rest));
                return {run.offset() + rest, bytes};
            }
            cell = &start->next;
        }
    }
    return {};
}

/// Adds a free run of at least `bytes` to the heap's end.
Result<void> grow_heap(const Registry& registry, u64 bytes) {
    constexpr u64 step = 16 << 10;
    const u64 start = registry.heap_bytes();
    const u64 end = std::min(start + std::max(bytes, step), registry.heap_capacity());
    if (start + bytes > end) {
        return Error(Errc::limit_reached,
                     concat("no room for an endpoint: those of domain '", registry.domain(),
                            "' have used its ", registry.limits().registry_mib,
                            " MiB for names, types and rings; close some, use smaller depths, or "
                            "raise [limits] registry_mib"));
    }
    FLOE_TRY(registry.commit_heap(start, end));
    registry.header().heap_bytes.store(end, relaxed);
    add_free(registry, Block(start, end - start));
    return {};
}

/// Which granules of the heap are in use.
class Roots {
public:
    explicit Roots(u64 heap_bytes)
        : marks_(static_cast<std::size_t>(heap_bytes / granule), unused) {}

    void add(const BlockCell& cell) {
        const Block block = cell.load();
        if (!block) return;
        const u64 start = block.offset() / granule;
        const u64 end = std::min<u64>(block.end() / granule, marks_.size());
        if (start < end) std::fill(marks_.data() + start, marks_.data() + end, used);
    }

    void add(const Channel& channel) {
        add(channel->endpoint);
        for (const BlockCell& page : channel->backlinks.pages) add(page);
        // The publisher moves only up, and a reader checks the level after it has read a slot.
        for (u32 level = channel->level.load(acquire); level <= remnant_level; ++level) {
            add(channel->rings[level]);
        }
    }

    void add(const Subscription& subscription, const ServiceSubscription& service) {
        add(subscription->endpoint);
        add(subscription->credentials);
        add(subscription->pins);
        add(subscription->trace);
        for (const BlockCell& page : subscription->links.pages) add(page);
        if (subscription->endpoint.topic_kind() == TopicKind::responses) add(service.awaited);
    }

    /// What lies between them, in order.
    std::vector<Block> gaps() const {
        std::vector<Block> found;
        for (std::size_t start = marks_.find(unused); start != std::string::npos;) {
            const std::size_t end = std::min(marks_.find(used, start), marks_.size());
            found.emplace_back(u64{start} * granule, u64{end - start} * granule);
            start = marks_.find(unused, end);
        }
        return found;
    }

private:
    static constexpr char unused = 0;
    static constexpr char used = 1;

    void add(const EndpointRecord& endpoint) {
        add(endpoint.topic);
        add(endpoint.types);
        add(endpoint.attributes);
        add(endpoint.terms);
    }

    std::string marks_;  ///< One for each granule.
};

/// Makes these the only free runs, the first at the front of its list, and returns their bytes.
u64 set_free(const Registry& registry, const std::vector<Block>& gaps) noexcept {
    for (BlockCell& list : registry.header().free_runs) list.store({});
    u64 bytes = 0;
    for (auto gap = gaps.rbegin(); gap != gaps.rend(); ++gap) {
        add_free(registry, *gap);
        bytes += gap->bytes();
    }
    return bytes;
}

}  // namespace

Result<Block> allocate(const Registry& registry, u64 bytes) {
    Atomic<u64>& allowance = registry.header().allowance;
    const u64 whole = align_up(bytes, granule);
    const u64 left = excess(allowance.load(relaxed), whole);
    Block taken = take_free(registry, whole);
    if (!taken) {
        allowance.store(0, relaxed);
        FLOE_TRY(grow_heap(registry, whole));
        taken = take_free(registry, whole);
        if (!taken) return registry.corruption("the heap");
    }
    allowance.store(std::max<u64>(left, 1), relaxed);
    registry.header().heap_used.fetch_add(whole, relaxed);
    return Block(taken.offset(), bytes);
}

bool has_spare_room(const Registry& registry, u64 bytes) noexcept {
    RegistryHeader& header = registry.header();
    if (header.heap_used.load(relaxed) <= excess(registry.heap_capacity() / 2, bytes)) return true;
    // Much of that may be garbage by now.
    if (!is_collection_due(registry)) header.allowance.store(1, relaxed);
    return false;
}

Result<Block> allocate_copy(const Registry& registry, std::string_view bytes) {
    if (bytes.empty()) return Block();
    auto block = allocate(registry, bytes.size());
    if (block) store_bytes(registry.tables().heap, *block, bytes);
    return block;
}

void vacate(const Registry& registry, Channel& channel) noexcept {
    if (channel.tenancy.is_vacant()) return;
    unlink_all(registry.tables(), channel);
    // One above the head, since the last tenant may have stamped a chunk with that. With the tail
    // past every cursor, a late reader trusts nothing that it finds in the ring.
    const u64 next = channel->head.load(relaxed) + 1;
    channel->head.store(next, release);
    raise_tail(channel, next);
    channel.tenancy = channel.tenancy.vacated();
    channel.row->tenancy.store(channel.tenancy);
}

void vacate(const Registry& registry, Subscription& subscription) noexcept {
    if (subscription.tenancy.is_vacant()) return;
    release_peers(registry, subscription);  // Whoever closed it may not have come that far.
    subscription.tenancy = subscription.tenancy.vacated();
    subscription.row->tenancy.store(subscription.tenancy);
}

bool is_collection_due(const Registry& registry) noexcept {
    return registry.header().allowance.load(relaxed) <= 1;
}

bool has_run_out(const Registry& registry) noexcept {
    return registry.header().allowance.load(relaxed) == 0;
}

void collect(const Registry& registry) {
    const Tables& tables = registry.tables();
    Roots roots(registry.heap_bytes());
    roots.add(registry.header().grown_config);
    tables.subscriptions.for_each([&](Subscription one) {
        if (one.tenancy.is_closed()) vacate(registry, one);
        if (one.tenancy.is_vacant()) return;
        if (one->trace.load() && !Trace::is_needed(tables, one)) one->trace.store({});
        roots.add(one, registry.service_of(one));
    });
    tables.channels.for_each([&](Channel one) {
        if (one.tenancy.is_vacant()) return;
        if (one.tenancy.is_closed() && survey(tables, one).is_drained())
            return vacate(registry, one);
        roots.add(one);
    });
    const u64 used = excess(registry.heap_bytes(), set_free(registry, roots.gaps()));
    registry.header().heap_used.store(used, relaxed);
    // A collection reads every entry, so a large domain has them less often.
    constexpr u64 least_allowance = 32 << 10;
    registry.header().allowance.store(std::max(used / 16, least_allowance), relaxed);
}

}  // namespace floe::detail
