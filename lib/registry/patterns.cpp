#include "registry/patterns.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "protocol/wakeups.hpp"
#include "registry/allocation.hpp"
#include "registry/matching.hpp"

namespace floe::detail {
namespace {

/// Makes the children of one pattern on one topic.
class ChildMaker {
public:
    /// `newcomer` is a channel that is about to be made, if any.
    ChildMaker(const EndpointContext& context, const Subscription& parent, const Pattern& pattern,
               const Address& address, const Footprint* newcomer)
        : context_(context),
          tables_(context.tables()),
          parent_(parent),
          pattern_(pattern),
          address_(address),
          newcomer_(newcomer) {
        for (const Channel& channel : entries_at(tables_, tables_.channels, address)) {
            if (is_heard(channel)) channels_.push_back(footprint_of(channel));
        }
        if (newcomer != nullptr) channels_.push_back(*newcomer);
    }

    /// Makes sure that the newcomer has a child, or if there is none, that every channel has.
    Result<void> cover() const {
        const bool wants_lossless =
            address_.kind == TopicKind::samples &&
            matches_any(pattern_.options.lossless, std::string(address_.name));
        for (const Footprint& channel : channels_) {
            if (newcomer_ != nullptr && &channel != &channels_.back()) continue;
            const bool may_block = may_block_on(channel);
            if (has_child(may_block)) continue;
            const auto child = make(wants_lossless && may_block, wants_lossless && !may_block);
            if (!child) return child.error();
        }
        return {};
    }

    Result<Subscription> make(bool lossless, bool only_unblockable) const {
        FLOE_TRY(check_room());
        const PatternOptions& options = pattern_.options;
        SubscriptionRequest request{address_, nullptr, {lossless, choose_depth(lossless)}};
        if (!lossless) {
            // Only a lossless subscriber gets more history than its depth.
            request.wanted_depth = request.delivery.depth;
            request.delivery.depth =
                std::max(std::min(request.wanted_depth, least_ring_depth), history());
        }
        request.options.history = std::min(options.history, max_depth);
        request.options.max_held = std::clamp(options.max_held, 1U, max_handles);
        request.options.ignore_own = options.ignore_own;
        request.options.timestamps = options.timestamps;
        request.parent = parent_;
        request.only_unblockable = only_unblockable;
        return open_subscription(context_, request);
    }

private:
    bool is_heard(const Channel& channel) const noexcept {
        return channel.tenancy.is_open() &&
               !(pattern_.options.ignore_own && channel.tenancy.owner() == parent_.tenancy.owner());
    }

    bool may_block_on(const Footprint& channel) const {
        return channel.segment < context_.segments.size() &&
               may_hold_back(rights_of(tables_, parent_, context_.segments[channel.segment]),
                             channel.traits);
    }

    bool has_child(bool may_block) const {
        const auto peers = entries_at(tables_, tables_.subscriptions, address_);
        return std::any_of(peers.begin(), peers.end(), [&](const Subscription& one) {
            return one.tenancy.is_open() && one.tenancy.is_adopted() &&
                   one->parent.load(relaxed) == ref_to(parent_).bits() && is_for(one, may_block);
        });
    }

    /// A pattern must not fill the table, or the heap, that everybody needs.
    Result<void> check_room() const {
        const Registry& registry = context_.registry();
        if (!has_spare_room(registry, 0) &&
            registry.header().heap_used.load(relaxed) > registry.heap_capacity() / 8 * 5) {
            return Error(Errc::limit_reached,
                         concat("no room for a subscriber of topic ", quote(address_.name),
                                ": patterns leave the rest of the registry to others; choose fewer "
                                "topics, or raise [limits] registry_mib"));
        }
        const u32 most = tables_.subscriptions.capacity / 2;
        u32 children = 0;
        if (tables_.subscriptions.size() >= most) {
            tables_.subscriptions.for_each([&](const Subscription& one) {
                if (one.tenancy.is_open() && one->parent.load(relaxed) != 0) ++children;
            });
        }
        if (children < most) return {};
        return Error(Errc::limit_reached, concat("no room for a subscriber of topic ",
                                                 quote(address_.name), ": patterns have ", most,
                                                 ", which is half of the domain's; choose "
                                                 "fewer topics, or raise [limits] subscribers"));
    }

    u32 history() const {
        u32 longest = 0;
        for (const Footprint& channel : channels_) longest = std::max(longest, channel.history);
        return std::min({longest, pattern_.options.history, max_depth});
    }

    u32 choose_depth(bool lossless) const {
        constexpr u64 rings_in_heap = 256;
        const PatternOptions& options = pattern_.options;
        const u64 most_bytes = context_.registry().heap_capacity() / rings_in_heap;
        u64 depth = std::min<u64>(options.depth, lossless ? share_of_pools() : max_deepened);
        for (const Footprint& channel : channels_) {
            depth = std::min(depth, most_bytes / std::max(channel.slot_bytes, 1U));
            if (channel.chunk_size == ChannelEntry::any_chunk_size) {
                depth = std::min<u64>(depth, max_depth);
            } else if (channel.chunk_size != 0) {
                depth = std::min(depth, std::max<u64>(options.max_bytes / channel.chunk_size, 2));
            }
        }
        const u32 chosen = std::max(static_cast<u32>(depth), 1U);
        return lossless ? affordable_depth(context_.registry(), most_slot_bytes, 1, chosen)
                        : chosen;
    }

    /// A publisher can take back what waits for a `keep_latest` subscriber, but not for a lossless
    /// one. So the pattern's lossless channels share a quarter of each pool.
    u64 share_of_pools() const {
        std::vector<Footprint> rivals;
        if (newcomer_ != nullptr) rivals.push_back(*newcomer_);
        tables_.channels.for_each([&](const Channel& one) {
            if (!is_heard(one) || one->chunk_size.load(relaxed) == 0 ||
                one->endpoint.topic_kind() != TopicKind::samples) {
                return;
            }
            const std::string name = name_of(tables_.heap, one->endpoint);
            if (matches_any(pattern_.options.lossless, name) && pattern_.filter.selects(name)) {
                rivals.push_back(footprint_of(one));
            }
        });
        u64 share = max_depth;
        const auto& segments = context_.segments.config().config.segments;
        for (u32 index = 0; index < segments.size(); ++index) {
            for (const PoolConfig& pool : segments[index].pools) {
                const auto may_use = [&](const Footprint& one) {
                    return one.segment == index && (one.chunk_size == pool.size ||
                                                    one.chunk_size == ChannelEntry::any_chunk_size);
                };
                if (std::none_of(channels_.begin(), channels_.end(), may_use)) continue;
                const auto users =
                    static_cast<u64>(std::count_if(rivals.begin(), rivals.end(), may_use));
                share = std::min(share, pool.count / (4 * std::max<u64>(users, 1)));
            }
        }
        return share;
    }

    const EndpointContext& context_;
    const Tables& tables_;
    const Subscription& parent_;
    const Pattern& pattern_;
    const Address& address_;
    const Footprint* newcomer_;
    std::vector<Footprint> channels_;  ///< The topic's, with the newcomer last.
};

}  // namespace

bool may_hold_back(Rights rights, u32 traits) noexcept {
    const auto has = [&](Trait trait) { return (traits & static_cast<u32>(trait)) != 0; };
    if (rights == Rights::none) return true;
    return !has(Trait::never_blocks) && (rights == Rights::write || has(Trait::lossless_readers));
}

Selection make_children_for(const EndpointContext& context, const ChannelRequest& request) {
    const Tables& tables = context.tables();
    const Address& address = request.address;
    Selection selection;
    tables.subscriptions.for_each_labelled(pattern_address.label(), [&](const Subscription& one) {
        const auto pattern =
            one.tenancy.is_open() ? pattern_of(tables.heap, one->endpoint) : std::nullopt;
        if (!pattern || (address.kind == TopicKind::events && !pattern->options.events) ||
            (pattern->options.ignore_own && one.tenancy.owner() == context.registration.slot()) ||
            !pattern->filter.selects(std::string(address.name))) {
            return;
        }
        selection.has_patterns = true;
        const Footprint newcomer = footprint_of(context, request);
        if (!ChildMaker(context, one, *pattern, address, &newcomer).cover())
            selection.unmatched.push_back(one);
    });
    return selection;
}

Result<void> make_children_at(const EndpointContext& context, const Subscription& parent,
                              const Pattern& pattern, const Address& address) {
    return ChildMaker(context, parent, pattern, address, nullptr).cover();
}

Result<Subscription> make_extra_child(const EndpointContext& context, const Subscription& parent,
                                      const Pattern& pattern, const Address& address,
                                      bool lossless) {
    return ChildMaker(context, parent, pattern, address, nullptr).make(lossless, false);
}

Result<void> check_parent(const Registry& registry, const Subscription& child) {
    fence(Fence::child);
    if (registry.tables().names_open(child->parent)) return {};
    close(registry, child, Phase::closed);
    return Error(Errc::peer_gone, "the pattern subscriber has closed; make another", nullptr);
}

void hand_over(const Tables& tables, Subscription& child, const Subscription& parent) noexcept {
    // This fails only if the pattern has closed meanwhile, and the child with it.
    const Tenancy adopted = child.tenancy.adopted_by(parent.tenancy.owner());
    if (child.row->tenancy.replace(child.tenancy, adopted)) child.tenancy = adopted;
    notify(tables, parent);
}

}  // namespace floe::detail
