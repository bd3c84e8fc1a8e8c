#include "registry/allocation.hpp"

#include <vector>

#include "base/text.hpp"
#include "protocol/description.hpp"
#include "protocol/links.hpp"
#include "protocol/window.hpp"
#include "registry/cleanup.hpp"

namespace floe::detail {
namespace {

/// Cuts `bytes` off the end of the first free run that has them.
Block take_free(const Registry& registry, u64 bytes) noexcept {
    const Heap& heap = registry.tables().heap;
    BlockCell* cell = &registry.header().free_runs;
    // Bounded, since a stray write could make a loop of them.
    for (u64 left = registry.heap_bytes() / granule; left != 0; --left) {
        const Block run = cell->load();
        auto* start = heap.find<FreeRun>(run);
        if (start == nullptr) break;
        if (run.bytes() >= bytes) {
            const u64 rest = (run.bytes() - bytes) / granule * granule;
            cell->store(rest != 0 ? Block(run.offset(), rest) : start->next.load());
            return {run.offset() + rest, bytes};
        }
        cell = &start->next;
    }
    return {};
}

/// Adds a free run of at least `bytes` to the heap's end.
Result<void> grow_heap(const Registry& registry, u64 bytes) {
    constexpr u64 step = 16 << 10;
    const u64 start = registry.heap_bytes();
    const u64 end = std::min(align_up(start + bytes, step), registry.heap_capacity());
    if (start + bytes > end) {
        return Error(Errc::limit_reached,
                     concat("no room for an endpoint: those of domain '", registry.domain(),
                            "' have used its ", registry.limits().registry_mib,
                            " MiB for names, types and rings; close some, use smaller depths, or "
                            "raise [limits] registry_mib"));
    }
    FLOE_TRY(registry.commit_heap(start, end));
    RegistryHeader& header = registry.header();
    header.heap_bytes.store(end, relaxed);
    const Block run(start, end - start);
    auto* first = registry.tables().heap.find<FreeRun>(run);
    if (first == nullptr) return registry.corruption("the heap");
    first->next.store(header.free_runs.load());
    header.free_runs.store(run);
    return {};
}

/// The blocks that are in use.
class Roots {
public:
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
        add(subscription->pins);
        for (const BlockCell& page : subscription->links.pages) add(page);
        if (subscription->endpoint.topic_kind() == TopicKind::responses) add(service.awaited);
    }

    /// From the heap's end to its start.
    const std::vector<Block>& descending() {
        std::sort(blocks_.begin(), blocks_.end(),
                  [](Block a, Block b) { return a.end() > b.end(); });
        return blocks_;
    }

private:
    void add(const BlockCell& cell) {
        if (const Block block = cell.load()) blocks_.push_back(block);
    }
    void add(const EndpointRecord& endpoint) {
        add(endpoint.topic);
        add(endpoint.types);
        add(endpoint.attributes);
    }

    std::vector<Block> blocks_;
};

/// Makes a free run of each gap between the blocks, and returns the bytes of all.
u64 free_gaps(const Registry& registry, const std::vector<Block>& descending) noexcept {
    BlockCell& free_runs = registry.header().free_runs;
    free_runs.store({});
    u64 end = registry.heap_bytes();
    u64 freed = 0;
    const auto free_from = [&](u64 start) {
        const Block run(start, excess(end, start));
        auto* first = registry.tables().heap.find<FreeRun>(run);
        if (first == nullptr) return;
        first->next.store(free_runs.load());
        free_runs.store(run);
        freed += run.bytes();
    };
    for (const Block block : descending) {
        free_from(block.end());
        end = std::min(end, block.offset());
    }
    free_from(0);
    return freed;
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
    return Block(taken.offset(), bytes);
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
    Roots roots;
    tables.subscriptions.for_each([&](Subscription one) {
        if (one.tenancy.is_closed()) vacate(registry, one);
        if (!one.tenancy.is_vacant()) roots.add(one, registry.service_of(one));
    });
    tables.channels.for_each([&](Channel one) {
        if (one.tenancy.is_vacant()) return;
        if (one.tenancy.is_closed() && survey(tables, one).is_drained())
            return vacate(registry, one);
        roots.add(one);
    });
    const u64 used = excess(registry.heap_bytes(), free_gaps(registry, roots.descending()));
    // A collection reads every entry, so a large domain has them less often.
    constexpr u64 least_allowance = 32 << 10;
    registry.header().allowance.store(std::max(used / 16, least_allowance), relaxed);
}

}  // namespace floe::detail
