#pragma once

// A channel carries the samples of one publisher.

#include "format/ring.hpp"
#include "format/system.hpp"
#include "format/topic.hpp"

namespace floe::detail {

/// A channel's pointer to one link of one tenant of the subscription table. It counts only while
/// that link points back.
///
///     63                             32 31           16 15       0
///     +--------------------------------+---------------+----------+
///     | generation of the subscription | subscription  |   link   |
///     +--------------------------------+---------------+----------+
class Backlink {
public:
    constexpr explicit Backlink(u64 bits) noexcept : bits_(bits) {}
    constexpr Backlink(u32 subscription, u32 generation, u32 link) noexcept
        : bits_(u64{generation} << 32 | u64{subscription} << 16 | link) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u32 generation() const noexcept { return static_cast<u32>(bits_ >> 32); }
    constexpr u32 subscription() const noexcept { return static_cast<u16>(bits_ >> 16); }
    constexpr u32 link() const noexcept { return static_cast<u16>(bits_); }

private:
    u64 bits_;
};

using Backlinks = PagedList<Atomic<u64>, 16, 5>;
static_assert(Backlinks::capacity >= Limits::max_per_topic);
FLOE_OFFSET(Backlinks, count, 0);
FLOE_OFFSET(Backlinks, pages, 8);

/// The bits of a channel's `traits`.
enum class Trait : u32 {
    lossless_readers = 1,  ///< `PublisherOptions::allow_lossless_readers`
    never_blocks = 2,      ///< `PublisherOptions::never_block`
    exclusive = 4,         ///< `PublisherOptions::exclusive`
    unordered = 8,         ///< It shares no subscriber with its topic's other channels.
    timestamps = 16,       ///< `PublisherOptions::timestamps`
    replays = 32,          ///< `PublisherOptions::replays`
};

/// "The maker" is the holder of the registry mutex. It writes its fields before the entry opens.
///
///     0    +------------------------------------------------+
///          | head, the publisher's counters                 |  written at every publish
///     64   | room                                           |
///     128  +------------------------------------------------+
///          | tail, level, changes, blocked, the constants   |  read at every take
///     192  | endpoint                                       |
///     256  +------------------------------------------------+
///          | armed, group_bell                              |  written by sleepers
///     320  | backlinks, rings                               |
///     512  +------------------------------------------------+
struct alignas(granule) ChannelEntry {
    static constexpr u64 any_chunk_size = ~u64{0};

    /// The next sequence number. It never falls, not even for a new tenant. By the publisher, just
    /// after each commit, or by whoever cleans up if it died in between.
    Atomic<u64> head;
    // The publisher writes the next four, for inspectors.
    Atomic<u64> refused_loans;  ///< Loans that failed at `max_loans`.
    /// The head when the publisher last had all its loans out. Dropping a loan clears it.
    Atomic<u64> all_loaned_at;
    Atomic<u64> timeouts;      ///< Publishes that gave up waiting for a lossless subscriber.
    Atomic<u64> held_back_by;  ///< The `Id` of the participant that the last of those waited for.
    /// The publisher sleeps here for room in a lossless queue, and for a subscriber or a server.
    Doorbell room;

    /// No sample below this can be taken any more. Anyone may raise it.
    alignas(granule) Atomic<u64> tail;
    /// Which of `rings` is in use. By the publisher, and once that has closed, by a maker.
    Atomic<u32> level;
    /// Rises when a subscriber was linked or wants something else, or another channel of the topic
    /// has opened or closed. By whoever did that.
    Atomic<u32> changes;
    /// The publisher sets it while it sleeps for room. A subscriber clears it, and wakes it.
    Atomic<u32> blocked;
    Atomic<u32> slot_bytes;  ///< Of each `RingSlot`, with its room for a sample. By the maker.
    Atomic<u64> first;       ///< This tenant's first sequence number. By the maker.
    Atomic<u32> history;     ///< How many samples it keeps for later subscribers. By the maker.
    Atomic<u32> segment;     ///< The index of the segment that its chunks are in. By the maker.
    Atomic<u32> traits;      ///< Bits of `Trait`. By the maker.
    Atomic<u32> max_loans;   ///< For inspectors. By the maker.
    /// The size of its samples' chunks: 0 if they need none, or `any_chunk_size`. By the maker.
    Atomic<u64> chunk_size;
    alignas(64) EndpointRecord endpoint;

    /// Bit `i % 64` asks the next publish to wake the subscriber of backlink `i`. Subscribers set
    /// bits, and the publisher clears them.
    alignas(granule) Atomic<u64> armed;
    /// A futex at which several subscribers sleep, so that one system call wakes them all. Every
    /// waker raises it.
    Atomic<u32> group_bell;
    alignas(64) Backlinks backlinks;  ///< One `Backlink` for each subscriber. By their makers.
    /// By level. The maker of a deeper subscriber adds a longer one, and the publisher moves there.
    /// Those below `level` are no longer in use.
    BlockCell rings[remnant_level + 1];

    bool has(Trait trait) const noexcept {
        return (traits.load(acquire) & static_cast<u32>(trait)) != 0;
    }
};
FLOE_OFFSET(ChannelEntry, head, 0);
FLOE_OFFSET(ChannelEntry, refused_loans, 8);
FLOE_OFFSET(ChannelEntry, all_loaned_at, 16);
FLOE_OFFSET(ChannelEntry, timeouts, 24);
FLOE_OFFSET(ChannelEntry, held_back_by, 32);
FLOE_OFFSET(ChannelEntry, room, 64);
FLOE_OFFSET(ChannelEntry, tail, 128);
FLOE_OFFSET(ChannelEntry, level, 136);
FLOE_OFFSET(ChannelEntry, changes, 140);
FLOE_OFFSET(ChannelEntry, blocked, 144);
FLOE_OFFSET(ChannelEntry, slot_bytes, 148);
FLOE_OFFSET(ChannelEntry, first, 152);
FLOE_OFFSET(ChannelEntry, history, 160);
FLOE_OFFSET(ChannelEntry, segment, 164);
FLOE_OFFSET(ChannelEntry, traits, 168);
FLOE_OFFSET(ChannelEntry, max_loans, 172);
FLOE_OFFSET(ChannelEntry, chunk_size, 176);
FLOE_OFFSET(ChannelEntry, endpoint, 192);
FLOE_OFFSET(ChannelEntry, armed, 256);
FLOE_OFFSET(ChannelEntry, group_bell, 264);
FLOE_OFFSET(ChannelEntry, backlinks, 320);
FLOE_OFFSET(ChannelEntry, rings, 368);
FLOE_SIZE(ChannelEntry, 512);

}  // namespace floe::detail
