#pragma once

// Checked access to the registry's tables and heap. Every index and block comes from shared memory,
// so every lookup checks its bounds.

#include <algorithm>

#include "format/channel.hpp"
#include "format/subscription.hpp"
#include "format/tenancy.hpp"
#include "platform/shared_object.hpp"

namespace floe::detail {

/// An entry as it was when it was looked up.
template <class Entry>
struct Occupant {
    u32 index = 0;
    Tenancy tenancy;
    Row* row = nullptr;
    Entry* entry = nullptr;

    explicit operator bool() const noexcept { return entry != nullptr; }
    Entry* operator->() const noexcept { return entry; }
    /// Whether all that was read since the lookup, with acquire, belongs to this tenant.
    bool same_tenant() const noexcept {
        // Nobody writes the entry or reuses its blocks before it is vacated.
        return row->tenancy.load().generation() == tenancy.generation();
    }
};

using Channel = Occupant<ChannelEntry>;
using Subscription = Occupant<SubscriptionEntry>;

/// The channel or subscription table.
template <class Entry>
struct Table {
    Row* rows;
    Atomic<u64>* tags;  ///< The low byte of each row's label, so that one load checks eight.
    Entry* entries;
    Atomic<u32>* used;
    u32 capacity;

    /// The entries at and above this were never used.
    u32 size() const noexcept { return std::min(used->load(acquire), capacity); }

    Occupant<Entry> operator[](u32 index) const noexcept {
        if (index >= size()) return {};
        return {index, rows[index].tenancy.load(), &rows[index], &entries[index]};
    }

    /// With the registry mutex held, before the entry opens.
    void set_label(u32 index, u32 label) const noexcept {
        rows[index].label.store(label, relaxed);
        const u32 shift = index % 8 * 8;
        const u64 others = tags[index / 8].load(relaxed) & ~(u64{0xff} << shift);
        tags[index / 8].store(others | u64{label & 0xff} << shift, relaxed);
    }

    /// Visits the entries that have `label`, and are not vacant.
    template <class Visit>
    void for_each_labelled(u32 label, Visit visit) const {
        constexpr u64 ones = 0x0101010101010101;
        const u64 wanted = ones * (label & 0xff);
        const Atomic<u64>* const words = tags;
        for (u32 first = 0, count = size(); first < count; first += 8) {
            const u64 difference = words[first / 8].load(relaxed) ^ wanted;
            if (((difference - ones) & ~difference & ones << 7) == 0) continue;  // No byte is 0.
            for (u32 index = first; index < std::min(first + 8, count); ++index) {
                if (rows[index].label.load(relaxed) != label) continue;
                if (const auto one = (*this)[index]; one && !one.tenancy.is_vacant()) visit(one);
            }
        }
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (u32 index = 0, count = size(); index < count; ++index) {
            if (const Occupant<Entry> occupant = (*this)[index]) visit(occupant);
        }
    }
};

struct Heap {
    const SharedObject* memory;
    u64 start;  ///< In that object.

    /// The block as `count` of `T`. Null if it is too short, or lies outside the heap.
    template <class T>
    T* find(Block block, u64 count = 1) const noexcept {
        if (!block || block.bytes() < count * sizeof(T) || !memory->covers(start + block.end())) {
            return nullptr;
        }
        return reinterpret_cast<T*>(memory->data() + start + block.offset());
    }

    /// Null if the list has no page for it.
    template <class List>
    typename List::Element* element(const List& list, u32 index) const noexcept {
        if (index >= List::capacity) return nullptr;
        const auto [page, place] = List::locate(index);
        auto* elements = find<typename List::Element>(list.pages[page].load(), place + 1);
        return elements != nullptr ? elements + place : nullptr;
    }
};

/// Whether a link is about the tenant that its channel had at the lookup, and no earlier one.
inline bool is_about(LinkState state, const Channel& channel) noexcept {
    return state.generation() == channel.tenancy.generation();
}

/// Whether the channel's history is kept back from a link with that `deferred`.
inline bool awaits_offer(const Channel& channel, u64 deferred) noexcept {
    return deferred != 0 && channel->endpoint.withdrawn.load(acquire) == deferred;
}

/// One subscriber of one channel.
struct Reader {
    Subscription subscription;
    Link* link = nullptr;
    LinkState state;

    explicit operator bool() const noexcept { return link != nullptr; }
    u64 position() const noexcept { return link->position(state); }
};

inline SubscriptionRef ref_to(const Subscription& subscription) noexcept {
    return {subscription.index, subscription.tenancy.generation()};
}

struct Tables {
    Table<ChannelEntry> channels;
    Table<SubscriptionEntry> subscriptions;
    Heap heap;
    u32 most_backlinks;  ///< Of one channel.
    u32 most_links;      ///< Of one subscription.

    u32 backlink_count(const Channel& channel) const noexcept {
        return std::min(channel->backlinks.count.load(acquire), most_backlinks);
    }
    u32 link_count(const Subscription& subscription) const noexcept {
        return std::min(subscription->links.count.load(acquire), most_links);
    }

    /// Whether the tenant that a cell with a `SubscriptionRef` names is still open.
    bool names_open(const Atomic<u64>& cell) const noexcept {
        const SubscriptionRef ref(cell.load(acquire));  // Pairs with its store.
        if (ref.bits() == 0) return false;
        const Subscription named = subscriptions[ref.index()];
        return named && named.tenancy.is_open() && named.tenancy.generation() == ref.generation();
    }

    /// Calls `visit(link, index)` for each of the subscription's links, vacant ones too.
    template <class Visit>
    void for_each_link(const Subscription& subscription, Visit visit) const {
        for (u32 index = 0, count = link_count(subscription); index < count; ++index) {
            if (Link* link = heap.element(subscription->links, index)) visit(*link, index);
        }
    }

    /// The reader behind one of the channel's backlinks, if it is open or still holds samples.
    Reader reader(const Channel& channel, u32 index) const noexcept {
        const Atomic<u64>* cell = heap.element(channel->backlinks, index);
        if (cell == nullptr) return {};
        // The three loads pair with `link_up`, and with the subscriber's closing.
        const Backlink backlink(cell->load(acquire));
        const Subscription subscription = subscriptions[backlink.subscription()];
        if (!subscription || subscription.tenancy.is_closed() ||
            subscription.tenancy.generation() != backlink.generation()) {
            return {};
        }
        Link* link = heap.element(subscription->links, backlink.link());
        const LinkState state(channel.index, channel.tenancy.generation(), LinkKind::attached);
        if (link == nullptr || link->state.load(acquire) != state.bits()) return {};
        return {subscription, link, state};
    }

    template <class Visit>
    void for_each_reader(const Channel& channel, Visit visit) const {
        for (u32 index = 0, count = backlink_count(channel); index < count; ++index) {
            if (const Reader found = reader(channel, index)) visit(found);
        }
    }

    /// Visits the other channels of the same topic, closed ones too.
    template <class Visit>
    void for_each_sibling(const Channel& channel, Visit visit) const {
        const Block topic = channel->endpoint.topic.load();
        channels.for_each_labelled(channel.row->label.load(relaxed), [&](const Channel& other) {
            if (other.index != channel.index && other->endpoint.topic.load() == topic) visit(other);
        });
    }

    template <class Visit>
    void for_each_open_sibling(const Channel& channel, Visit visit) const {
        for_each_sibling(channel, [&](const Channel& other) {
            if (other.tenancy.is_open()) visit(other);
        });
    }
};

}  // namespace floe::detail
