#pragma once

#include "base/atomic.hpp"
#include "base/numbers.hpp"

namespace floe::detail {

/// Counts the responses that a server has on loan from one client's channel. While there are none
/// the server does not touch the channel, so that others may close it when the client goes, however
/// long the server sleeps.
///
///     | generation of the channel: 32 | revoked: 1 | loans: 31 |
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

}  // namespace floe::detail
