#pragma once

#include <algorithm>

#include "format/channel.hpp"
#include "platform/shared_object.hpp"

namespace floe::detail {

/// An entry as it was when it was looked up.
template <class Entry>
struct Occupant {
    u32 index = 0;
    Tenancy tenancy;
    Slot* slot = nullptr;
    Entry* entry = nullptr;

    explicit operator bool() const noexcept { return entry != nullptr; }
    Entry* operator->() const noexcept { return entry; }
    /// Whether all that was read since the lookup, with acquire, belongs to this tenant.
    bool same_tenant() const noexcept {
        // The next tenant starts writing only once this one has closed.
        const Tenancy now = slot->tenancy.load();
        return now.generation() == tenancy.generation() && !now.is_closed();
    }
};

using Channel = Occupant<ChannelEntry>;
using Subscription = Occupant<SubscriptionEntry>;

/// The channel or subscriber table. Entries get memory when first needed, and never move. Every
/// lookup checks its bounds, since the indices come from shared memory.
template <class Entry>
struct Table {
    const SharedObject* memory;
    Slot* slots;
    Atomic<u64>* tags;  ///< The low byte of each slot's hash, so that one load checks eight.
    Atomic<u32>* used;
    u32 capacity;
    u32 fan;  ///< How many links or backlinks follow each entry.
    u64 entry_bytes;
    u64 first_place;

    /// The slots at and above this were never used.
    u32 size() const noexcept { return std::min(used->load(acquire), capacity); }

    Occupant<Entry> operator[](u32 index) const noexcept {
        if (index >= size()) return {};
        Slot& slot = slots[index];
        const u64 place = slot.place.load(relaxed);
        const u64 offset = place * entry_alignment;
        if (place < first_place || !memory->covers(offset + entry_bytes)) return {};
        return {index, slot.tenancy.load(), &slot,
                reinterpret_cast<Entry*>(memory->data() + offset)};
    }

    /// With the registry mutex held, before the entry opens.
    void label(u32 index, u32 hash) const noexcept {
        slots[index].topic_hash.store(hash, relaxed);
        const u32 shift = index % 8 * 8;
        const u64 others = tags[index / 8].load(relaxed) & ~(u64{0xff} << shift);
        tags[index / 8].store(others | u64{hash & 0xff} << shift, relaxed);
    }

    /// Visits the entries that were last labelled with `hash`.
    template <class Visit>
    void for_each_labelled(u32 hash, Visit visit) const {
        constexpr u64 ones = 0x0101010101010101;
        const u64 wanted = ones * (hash & 0xff);
        const Atomic<u64>* const words = tags;
        for (u32 first = 0, count = size(); first < count; first += 8) {
            const u64 difference = words[first / 8].load(relaxed) ^ wanted;
            if (((difference - ones) & ~difference & ones << 7) == 0) continue;  // No byte is 0.
            for (u32 index = first; index < std::min(first + 8, count); ++index) {
                if (slots[index].topic_hash.load(relaxed) != hash) continue;
                if (const Occupant<Entry> occupant = (*this)[index]) visit(occupant);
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

/// One subscriber of one channel.
struct Reader {
    Subscription subscription;
    Link* link = nullptr;
    LinkState state;

    explicit operator bool() const noexcept { return link != nullptr; }
    u64 position() const noexcept { return link->position(state); }
};

struct Tables {
    Table<ChannelEntry> channels;
    Table<SubscriptionEntry> subscribers;

    u32 backlink_count(const Channel& channel) const noexcept {
        return std::min(channel->backlink_count.load(acquire), channels.fan);
    }
    u32 link_count(const Subscription& subscription) const noexcept {
        return std::min(subscription->link_count.load(acquire), subscribers.fan);
    }

    /// The reader behind one of the channel's backlinks, if it is open or still holds samples.
    Reader reader(const Channel& channel, u32 index) const noexcept {
        // The three loads pair with `link_up`, and with the subscriber's closing.
        const Backlink backlink(channel->backlinks()[index].load(acquire));
        const Subscription subscription = subscribers[backlink.subscriber()];
        if (!subscription || subscription.tenancy.is_closed() ||
            subscription.tenancy.generation() != backlink.generation() ||
            backlink.link() >= subscribers.fan) {
            return {};
        }
        Link& link = subscription->links()[backlink.link()];
        const LinkState state(channel.index, channel.tenancy.generation(), LinkKind::attached);
        if (link.state.load(acquire) != state.bits()) return {};
        return {subscription, &link, state};
    }

    template <class Visit>
    void for_each_reader(const Channel& channel, Visit visit) const {
        for (u32 index = 0, count = backlink_count(channel); index < count; ++index) {
            if (const Reader found = reader(channel, index)) visit(found);
        }
    }
};

}  // namespace floe::detail
