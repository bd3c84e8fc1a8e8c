#pragma once

// What publishers, clients and servers share: loans, and waiting for a peer that is too slow.

#include <chrono>
#include <thread>

#include "api.hpp"
#include "mutex.hpp"
#include "runtime.hpp"

namespace floe::iox {

/// How often a sender that waits looks whether it should give up.
inline constexpr std::chrono::milliseconds block_slice(10);

inline Timeout max_block_for(bool waits) noexcept {
    return waits ? block_slice : std::chrono::milliseconds(0);
}

/// Between two slices: long enough for another thread to get the mutex, and perhaps stop the offer.
inline void let_others_in(Lock& lock) noexcept {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    lock.lock();
}

/// The endpoint that `make` gives. It waits while a peer has yet to take what closed ones have
/// sent, since the C calls have no way to report that.
template <class Make>
auto make_patiently(Make make) noexcept {
    for (Complaints complaints;;) {
        auto made = make(Timeout(std::chrono::seconds(1)));
        if (made || made.error().code() != Errc::timed_out || is_shutting_down()) {
            return or_die(std::move(made));
        }
        complaints.add(made.error());
    }
}

inline iox_AllocationResult refuse_loan(const Error& error, Complaints& complaints) noexcept {
    complaints.add(error);
    switch (error.code()) {
        case Errc::too_large: return AllocationResult_NO_MEMPOOLS_AVAILABLE;
        case Errc::pool_exhausted:
        case Errc::out_of_memory: return AllocationResult_RUNNING_OUT_OF_CHUNKS;
        case Errc::limit_reached: return AllocationResult_TOO_MANY_CHUNKS_ALLOCATED_IN_PARALLEL;
        default: return AllocationResult_UNDEFINED_ERROR;
    }
}

}  // namespace floe::iox
