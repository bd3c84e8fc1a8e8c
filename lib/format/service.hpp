#pragma once

// What services add to channels and subscriptions. A client has a channel to its server, and opens
// a second for the responses, which the server adopts. Each message has a `Call` as its user
// header.

#include "floe/call.hpp"
#include "format/heap.hpp"

namespace floe::detail {

/// Counts the responses that a server has on loan from one client's channel. While there are none
/// the server does not touch the channel, so that others may close it when the client goes, however
/// long the server sleeps.
///
///     63                        32    31     30          0
///     +---------------------------+---------+-------------+
///     | generation of the channel | revoked |    loans    |
///     +---------------------------+---------+-------------+
///
/// All changes are read-modify-writes of one word, so exactly one side sees both "revoked" and "no
/// loans", and then sees all that the server wrote.
class Lease {
public:
    /// Before the channel opens.
    void reset(u32 generation) noexcept { bits_.store(u64{generation} << 32, relaxed); }

    /// By the server, before a loan. False if the client has gone.
    bool begin_loan(u32 generation) noexcept {
        u64 bits = bits_.load(relaxed);
        while (bits >> 32 == generation && (bits & revoked) == 0) {
            if (bits_.compare_exchange_weak(bits, bits + 1, acq_rel)) return true;
        }
        return false;
    }

    /// By the server, on any thread, after a loan was sent or dropped. True if the caller must
    /// close the channel.
    bool end_loan() noexcept {
        return static_cast<u32>(bits_.fetch_add(~u64{0}, acq_rel)) == revoked + 1;
    }

    /// By anyone, once the client has gone, any number of times. True as for `end_loan`.
    bool revoke(u32 generation) noexcept {
        u64 bits = bits_.load(relaxed);
        // Bounded, since a stray writer could keep the exchange from succeeding.
        for (int tries = 0; bits >> 32 == generation && tries < 10'000; ++tries) {
            if (bits_.compare_exchange_strong(bits, bits | revoked, acq_rel)) {
                return (bits & (revoked - 1)) == 0;
            }
        }
        return false;
    }

private:
    static constexpr u64 revoked = u64{1} << 31;

    Atomic<u64> bits_;
};

/// One for each channel, at the same index. Only channels of requests and responses use it.
///
///     0       8        16       20        64
///     +-------+--------+--------+---------+
///     | lease | server | client |         |
///     +-------+--------+--------+---------+
struct alignas(64) ServiceChannel {
    /// For responses. The server counts its loans, and whoever closes the client revokes it.
    Lease lease;
    /// For responses: the `Id` of the server that may adopt the channel. By the client, before the
    /// channel opens.
    Atomic<u64> server;
    Atomic<u32> client;  ///< The index of the client's subscription. Written likewise.
};
FLOE_OFFSET(ServiceChannel, lease, 0);
FLOE_OFFSET(ServiceChannel, server, 8);
FLOE_OFFSET(ServiceChannel, client, 16);
FLOE_SIZE(ServiceChannel, 64);

/// One for each subscription, at the same index. Only those of servers and clients use it.
///
///     0         8         12              16
///     +---------+---------+---------------+
///     | awaited | segment | has_abandoned |
///     +---------+---------+---------------+
struct ServiceSubscription {
    /// For a client: one `u32` for each `Pending`, with the `await_mark` of its request, or 0. The
    /// client writes them. With no block, it awaits every response.
    BlockCell awaited;
    /// For a server: the index of the segment of its responses. By itself, before the entry opens.
    Atomic<u32> segment;
    /// For a client: 1 once it has dropped a request early. Until then its server need not read
    /// `awaited`, which would fetch that cache line at every call. By the client.
    Atomic<u32> has_abandoned;
};
FLOE_OFFSET(ServiceSubscription, awaited, 0);
FLOE_OFFSET(ServiceSubscription, segment, 8);
FLOE_OFFSET(ServiceSubscription, has_abandoned, 12);
FLOE_SIZE(ServiceSubscription, 16);

// The client writes a request's `Call`. The server copies it into each response, and sets `last`.
//
//     0         8            12        14     16
//     +---------+------------+---------+------+
//     | request | generation | channel | last |
//     +---------+------------+---------+------+
//
// - request: its place among its client's `Pending`s, plus `max_handles` times a count.
// - generation, channel: the channel that is to carry the responses.
FLOE_OFFSET(Call, request, 0);
FLOE_OFFSET(Call, generation, 8);
FLOE_OFFSET(Call, channel, 12);
FLOE_OFFSET(Call, last, 14);
FLOE_SIZE(Call, 16);

constexpr u32 place_of(u64 request) noexcept {
    return static_cast<u32>(request % max_handles);
}

/// What stands at that place in `awaited` while the client wants responses. Never 0.
constexpr u32 await_mark(u64 request) noexcept {
    return static_cast<u32>(request / max_handles) << 1 | 1;
}

}  // namespace floe::detail
