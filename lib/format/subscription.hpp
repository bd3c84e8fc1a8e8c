#pragma once

// A subscription is the entry of whatever receives or waits: a subscriber, a server, a client, a
// wait set, a discovery, a pattern or a tracer.

#include "format/system.hpp"
#include "format/topic.hpp"

namespace floe::detail {

enum class LinkKind : u8 {
    vacant,
    attached,
    // The two did not match, and the subscriber reports why. See `RefusalInfo::Reason`.
    wrong_type,
    unreadable,
    may_not_block,
    never_blocks,
};

/// Which tenant of which channel a link is, or last was, about.
///
///     63                        32 31  24 23        8 7      0
///     +---------------------------+------+-----------+--------+
///     | generation of the channel |  0   |  channel  |  kind  |
///     +---------------------------+------+-----------+--------+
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

/// One subscriber's place in one channel. No field has two writers, so a link can be taken from a
/// stopped subscriber and reused: whatever that one stores on waking is ignored until it
/// acknowledges the new state.
///
///     0       8       16       24      32          40         48             56       64
///     +-------+-------+--------+-------+-----------+----------+--------------+--------+
///     | state | start | before | after | armed_bit | deferred | acknowledged | cursor |
///     +-------+-------+--------+-------+-----------+----------+--------------+--------+
///      \____________ the holder of the registry mutex _______/ \__ the subscriber ___/
struct alignas(64) Link {
    Atomic<u64> state;      ///< A `LinkState`. Storing it commits the five fields after it.
    Atomic<u64> start;      ///< The first sequence number for this subscriber.
    Atomic<u64> before;     ///< Samples offered through this link by earlier channels.
    Atomic<u64> after;      ///< The same with the last channel's, once the link is vacant.
    Atomic<u64> armed_bit;  ///< This subscriber's bit in the channel's `armed`.
    /// 0, or for a `Latest` that was linked to a withdrawn channel: that one's `withdrawn`. It gets
    /// nothing until that has changed.
    Atomic<u64> deferred;

    Atomic<u64> acknowledged;  ///< The state that `cursor` is about.
    Atomic<u64> cursor;        ///< The next sequence number to take.

    u64 position(LinkState current) const noexcept {
        // Pairs with the subscriber's stores, and so shows the pins that it set before them.
        return acknowledged.load(acquire) == current.bits() ? cursor.load(acquire)
                                                            : start.load(acquire);
    }
};
FLOE_OFFSET(Link, state, 0);
FLOE_OFFSET(Link, start, 8);
FLOE_OFFSET(Link, before, 16);
FLOE_OFFSET(Link, after, 24);
FLOE_OFFSET(Link, armed_bit, 32);
FLOE_OFFSET(Link, deferred, 40);
FLOE_OFFSET(Link, acknowledged, 48);
FLOE_OFFSET(Link, cursor, 56);
FLOE_SIZE(Link, 64);

/// As many closed channels as open ones may have samples for one subscriber.
using Links = PagedList<Link, 2, 7>;
static_assert(Links::capacity >= 2 * Limits::max_per_topic);
FLOE_OFFSET(Links, count, 0);
FLOE_OFFSET(Links, pages, 8);

/// One source's place in one wait set, or 0. A stale one only makes some wait set look in vain.
///
///     31                                 16 15              0
///     +------------------------------------+-----------------+
///     | 1 + the wait set's subscription    |     source      |
///     +------------------------------------+-----------------+
class Route {
public:
    constexpr Route() noexcept : bits_(0) {}
    constexpr explicit Route(u32 bits) noexcept : bits_(bits) {}
    constexpr Route(u32 wait_set, u32 source) noexcept : bits_((wait_set + 1) << 16 | source) {}

    constexpr explicit operator bool() const noexcept { return bits_ != 0; }
    constexpr u32 bits() const noexcept { return bits_; }
    constexpr u32 wait_set() const noexcept { return (bits_ >> 16) - 1; }
    constexpr u32 source() const noexcept { return static_cast<u16>(bits_); }

private:
    u32 bits_;
};

/// Names one tenant of the subscription table. 0 names none.
///
///     63                    32 31                  0
///     +-----------------------+---------------------+
///     |      generation       |  1 + subscription   |
///     +-----------------------+---------------------+
class SubscriptionRef {
public:
    constexpr explicit SubscriptionRef(u64 bits) noexcept : bits_(bits) {}
    constexpr SubscriptionRef(u32 index, u32 generation) noexcept
        : bits_(u64{generation} << 32 | (index + 1)) {}

    constexpr u64 bits() const noexcept { return bits_; }
    constexpr u32 generation() const noexcept { return static_cast<u32>(bits_ >> 32); }
    /// Huge if there is none.
    constexpr u32 index() const noexcept { return static_cast<u32>(bits_) - 1; }

private:
    u64 bits_;
};

/// The bits of a subscription's `wishes`.
enum class Wish : u32 {
    timestamps = 1,  ///< `SubscriberOptions::timestamps`
    /// A pattern's child for those publishers that its lossless sibling may not hold back.
    only_unblockable = 2,
    ignore_own = 4,  ///< `SubscriberOptions::ignore_own`
};

/// "The maker" is the holder of the registry mutex. It writes its fields before the entry opens.
///
///     0    +------------------------------------------------+
///          | changes, the constants, pins, links, tracer    |  read at every take
///     128  +------------------------------------------------+
///          | bell                                           |  written by wakers
///     192  | route, endpoint                                |
///     256  +------------------------------------------------+
///          | woken                                          |  only for a wait set
///     384  +------------------------------------------------+
///          | deadline, the counters, the trace's state      |  for inspectors and tracers
///     512  +------------------------------------------------+
struct alignas(granule) SubscriptionEntry {
    /// Rises when a link has changed, or a linked channel has closed. By whoever did that.
    Atomic<u32> changes;
    Atomic<u32> depth;     ///< `Delivery::depth`. By the maker. Its owner may raise it.
    Atomic<u32> lossless;  ///< `Delivery::lossless`. By the maker.
    /// 0 if every channel has a ring for `depth`. Otherwise each has one for this much, and `depth`
    /// holds only as far as its ring goes. By the maker, or by its owner before it raises `depth`.
    Atomic<u32> least_depth;
    /// Its participant's encoded `Credentials`, from which follow its rights to any segment, even a
    /// later one. None in a domain without groups. By the maker.
    BlockCell credentials;
    /// One word for each sample that it may hold: that sample's `Stamp`, or 0. The maker makes the
    /// block, and the subscriber writes the words.
    BlockCell pins;
    Atomic<u32> pin_count;  ///< The pins at and above this were never used. By the subscriber.
    Atomic<u32> wishes;     ///< Bits of `Wish`. By the maker.
    Links links;            ///< One for each channel. By their makers, or its own.
    /// A `SubscriptionRef`: the pattern that it is a child of. By the maker.
    Atomic<u64> parent;
    /// A `SubscriptionRef`: the tracer that last asked for its trace. By that, with the mutex held.
    Atomic<u64> tracer;
    BlockCell trace;  ///< A ring of `TraceEvent`. A tracer makes it, and a collection ends it.

    alignas(granule) Doorbell bell;  ///< The subscriber sleeps here.
    Atomic<u32> route;  ///< A `Route`: the wait set that is woken too. By the subscriber's process.
    Atomic<u32> accepted;  ///< 1 once the owner of a pattern's child has taken it. By that owner.
    EndpointRecord endpoint;

    /// One bit for each source. Whoever wakes that sets it, and the wait set clears it.
    alignas(granule) Atomic<u64> woken[wait_set_words];

    alignas(granule) Atomic<u64> deadline;  ///< In nanoseconds, or 0 for none. By the maker.
    Atomic<u64> missed_deadlines;           ///< By the subscriber.
    Atomic<u64> refused_takes;              ///< Takes that failed at `max_held`. The same.
    /// Of a pattern: the publishers for which no child could be made. By their makers.
    Atomic<u64> unmatched;
    Atomic<u64>
        trace_head;  ///< How many events it has begun to write. By the subscriber's threads.
    /// Above 0 while the subscriber may write to `trace`. By the subscriber's threads.
    Atomic<u32> trace_users;
    Atomic<u64> lost;  ///< Samples that it has skipped. By the subscriber, for inspectors.

    bool has(Wish wish) const noexcept {
        return (wishes.load(acquire) & static_cast<u32>(wish)) != 0;
    }
};
FLOE_OFFSET(SubscriptionEntry, changes, 0);
FLOE_OFFSET(SubscriptionEntry, depth, 4);
FLOE_OFFSET(SubscriptionEntry, lossless, 8);
FLOE_OFFSET(SubscriptionEntry, least_depth, 12);
FLOE_OFFSET(SubscriptionEntry, credentials, 16);
FLOE_OFFSET(SubscriptionEntry, pins, 24);
FLOE_OFFSET(SubscriptionEntry, pin_count, 32);
FLOE_OFFSET(SubscriptionEntry, wishes, 36);
FLOE_OFFSET(SubscriptionEntry, links, 40);
FLOE_OFFSET(SubscriptionEntry, parent, 104);
FLOE_OFFSET(SubscriptionEntry, tracer, 112);
FLOE_OFFSET(SubscriptionEntry, trace, 120);
FLOE_OFFSET(SubscriptionEntry, bell, 128);
FLOE_OFFSET(SubscriptionEntry, route, 192);
FLOE_OFFSET(SubscriptionEntry, accepted, 196);
FLOE_OFFSET(SubscriptionEntry, endpoint, 200);
FLOE_OFFSET(SubscriptionEntry, woken, 256);
FLOE_OFFSET(SubscriptionEntry, deadline, 384);
FLOE_OFFSET(SubscriptionEntry, missed_deadlines, 392);
FLOE_OFFSET(SubscriptionEntry, refused_takes, 400);
FLOE_OFFSET(SubscriptionEntry, unmatched, 408);
FLOE_OFFSET(SubscriptionEntry, trace_head, 416);
FLOE_OFFSET(SubscriptionEntry, trace_users, 424);
FLOE_OFFSET(SubscriptionEntry, lost, 432);
FLOE_SIZE(SubscriptionEntry, 512);

}  // namespace floe::detail
