#pragma once

// The shared structs of a channel and its subscribers. Fields that different processes write lie
// 128 bytes apart, since processors fetch cache lines in pairs.

#include <algorithm>

#include "format/chunk.hpp"
#include "format/dimensions.hpp"
#include "format/service.hpp"
#include "format/tenancy.hpp"
#include "platform/doorbell.hpp"
#include "protocol/description.hpp"

namespace floe::detail {

inline constexpr std::size_t entry_alignment = 128;

/// One row of the channel or subscriber table. The rows are dense, so that a search is quick.
struct Slot {
    TenancyCell tenancy;
    Atomic<u32> place;  ///< Of the entry in the registry, in units of `entry_alignment`.
    Atomic<u32> topic_hash;
};

/// One ring slot: a chunk, its payload's size, and the low bits of the ring's lap. With the size
/// here, subscribers leave the chunk's header in the publisher's cache.
class Descriptor {
public:
    /// A size of this or more is in the chunk's header.
    static constexpr u64 huge = (u64{1} << 28) - 1;

    constexpr explicit Descriptor(u64 bits) noexcept : bits_(bits) {}
    constexpr Descriptor(u64 sequence, ChunkRef chunk, u64 size) noexcept
        : bits_(lap_of(sequence) << 60 | std::min(size, huge) << 32 | chunk.bits()) {}

    /// Says which chunk `sequence` is likely to come in. It is no sample, and binds nobody.
    static constexpr Descriptor forecast(u64 sequence, ChunkRef chunk) noexcept {
        return {sequence + forecast_offset, chunk, 0};
    }

    /// An event needs no chunk. Its id takes the size's place, and that of an index in no pool.
    static constexpr Descriptor event(u64 sequence, u32 id) noexcept {
        return {sequence, ChunkRef(0x10 | id >> 28), id & huge};
    }
    constexpr u32 event_id() const noexcept {
        return chunk().bits() << 28 | static_cast<u32>(size());
    }

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr ChunkRef chunk() const noexcept { return ChunkRef(static_cast<u32>(bits_)); }
    constexpr u64 size() const noexcept { return bits_ >> 32 & huge; }
    /// Only the tail can tell a sample from what its slot holds some laps later.
    constexpr bool holds(u64 sequence) const noexcept {
        return bits_ >> 60 == lap_of(sequence) && chunk().bits() != 0;
    }
    constexpr bool forecasts(u64 sequence) const noexcept {
        return holds(sequence + forecast_offset);
    }

private:
    static constexpr u64 forecast_offset = u64{8} * ring_slots;
    static constexpr u64 lap_of(u64 sequence) noexcept { return sequence / ring_slots % 16; }

    u64 bits_;
};

/// A channel's pointer to one link of one tenant of the subscriber table. It counts only while that
/// link points back.
class Backlink {
public:
    constexpr explicit Backlink(u64 bits) noexcept : bits_(bits) {}
    constexpr Backlink(u32 subscriber, u32 generation, u32 link) noexcept
        : bits_(u64{generation} << 32 | u64{subscriber} << 16 | link) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u32 generation() const noexcept { return static_cast<u32>(bits_ >> 32); }
    constexpr u32 subscriber() const noexcept { return static_cast<u16>(bits_ >> 16); }
    constexpr u32 link() const noexcept { return static_cast<u16>(bits_); }

private:
    u64 bits_;
};

/// The bits of a channel's `traits`.
enum class Trait : u32 { lossless_readers = 1, never_blocks = 2, exclusive = 4, timestamps = 8 };

/// A publisher's entry. Its `Backlink`s follow it.
struct alignas(entry_alignment) ChannelEntry {
    /// The next sequence number. It trails the ring by one for a moment in each publish.
    Atomic<u64> head;
    Lease lease;  ///< For responses.

    /// Samples below this are unreachable unless pinned. Anyone may raise it.
    alignas(entry_alignment) Atomic<u64> tail;
    Atomic<u32> attachments;  ///< Rises when a subscriber has been linked.
    Atomic<u32> backlink_count;
    Atomic<u32> blocked;  ///< Set while the publisher waits at `room`.

    /// Bit `i % 64` asks the next publish to wake the subscriber of backlink `i`.
    alignas(entry_alignment) Atomic<u64> armed;

    alignas(entry_alignment) Doorbell room;
    Atomic<u64> first;  ///< This tenant's first sequence number.
    Atomic<u32> history;
    Atomic<u32> segment;
    Atomic<u32> traits;
    Atomic<u32> withdrawn;
    Atomic<u64> server;  ///< For responses: the id of the server that may adopt the channel.
    Atomic<u32> client;  ///< For requests and responses: the slot of the client's subscription.
    Description description;

    alignas(entry_alignment) Atomic<u64> ring[ring_slots];

    Atomic<u64>* backlinks() noexcept { return reinterpret_cast<Atomic<u64>*>(this + 1); }

    bool has(Trait trait) const noexcept {
        return (traits.load(acquire) & static_cast<u32>(trait)) != 0;
    }

    /// Pairs with the publisher's store, and so shows the sample.
    Descriptor descriptor(u64 sequence) const noexcept {
        return Descriptor(ring[sequence % ring_slots].load(acquire));
    }
};

enum class LinkKind : u8 {
    vacant,
    attached,
    // The two did not match, and the subscriber reports why.
    wrong_type,
    unreadable,
    may_not_block,
    never_blocks,
};

/// Which tenant of which channel a link is, or last was, about.
class LinkState {
public:
    constexpr LinkState() noexcept : bits_(0) {}
    constexpr explicit LinkState(u64 bits) noexcept : bits_(bits) {}
    constexpr LinkState(u32 channel, u32 generation, LinkKind kind) noexcept
        : bits_(u64{generation} << 32 | u64{channel} << 8 | static_cast<u8>(kind)) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u32 generation() const noexcept { return static_cast<u32>(bits_ >> 32); }
    constexpr u32 channel() const noexcept { return static_cast<u16>(bits_ >> 8); }
    constexpr LinkKind kind() const noexcept { return static_cast<LinkKind>(bits_); }

private:
    u64 bits_;
};

/// One subscriber's place in one channel.
///
/// Only the holder of the registry mutex writes the first five fields, and only the subscriber the
/// last two. So a link can be taken from a stopped subscriber and reused: whatever that one stores
/// on waking is ignored until it acknowledges the new state.
struct Link {
    Atomic<u64> state;
    Atomic<u64> start;   ///< The first sequence number for this subscriber.
    Atomic<u64> before;  ///< Samples offered through this link by earlier channels.
    Atomic<u64> after;   ///< The same with the last channel's, once the link is vacant.
    Atomic<u64> armed_bit;

    Atomic<u64> acknowledged;  ///< The state that `cursor` is about.
    Atomic<u64> cursor;        ///< The next sequence number to take.

    u64 position(LinkState current) const noexcept {
        // Pairs with the subscriber's stores, and so shows the pins that it set before them.
        return acknowledged.load(acquire) == current.bits() ? cursor.load(acquire)
                                                            : start.load(acquire);
    }
};

/// One bit for each segment.
class SegmentSet {
public:
    void store(u32 segment, bool member) noexcept {
        const u64 rest = words_[segment / 64].load(relaxed) & ~(u64{1} << segment % 64);
        words_[segment / 64].store(rest | u64{member} << segment % 64, relaxed);
    }
    bool contains(u32 segment) const noexcept {
        return segment < 128 && (words_[segment / 64].load(relaxed) >> segment % 64 & 1) != 0;
    }

private:
    Atomic<u64> words_[2];
};

/// A subscriber's entry. Its `Link`s follow it.
struct alignas(entry_alignment) SubscriptionEntry {
    Atomic<u32> changes;  ///< Rises when a link has changed or a linked channel has closed.
    Atomic<u32> link_count;
    Atomic<u32> depth;
    Atomic<u32> lossless;
    SegmentSet readable;
    SegmentSet writable;
    Atomic<u32> ignores_own;
    Atomic<u32> segment;  ///< For a server: where its responses come from.
    /// For a client: whether it has ever dropped a request early. Until then its server need not
    /// read `awaited`, which would fetch that cache line at every call.
    Atomic<u32> has_abandoned;

    alignas(entry_alignment) Doorbell bell;
    Atomic<u32> route;  ///< A `Route`: the wait set that hears this bell too.
    Atomic<u64> lost;   ///< As far as the subscriber has counted. For inspectors.

    /// For a wait set: the sources that have rung since it last looked.
    alignas(entry_alignment) Atomic<u64> rung[wait_set_words];
    Description description;

    /// The pins at and above this were never used.
    alignas(entry_alignment) Atomic<u32> pin_count;
    Atomic<u64> pins[pin_slots];  ///< The stamps of the samples that it holds, or 0.

    /// For a client, which alone writes it: the `await_mark` of each request in flight, or 0.
    Atomic<u32> awaited[pin_slots];

    Link* links() noexcept { return reinterpret_cast<Link*>(this + 1); }
};

}  // namespace floe::detail
