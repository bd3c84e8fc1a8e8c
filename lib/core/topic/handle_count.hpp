#pragma once

#include <atomic>
#include <cstdint>

namespace floe::detail {

/// Tells who is last: an endpoint, or one of its handles. Handing one out is not atomic, and giving
/// one back, on any thread, is one atomic operation. Its acquire and release order every use of the
/// endpoint before the last one's deleting it.
class HandleCount {
public:
    /// Both on the endpoint's thread.
    void issued() noexcept { issued_ += one; }
    void consumed() noexcept { issued_ -= one; }

    /// These return true to the one caller that is last.
    bool returned() noexcept { return balance_.fetch_sub(one, std::memory_order_acq_rel) == one; }
    bool closed() noexcept {
        const std::int64_t issued = issued_;
        return (balance_.fetch_add(issued, std::memory_order_acq_rel) + issued) >> 1 == 0;
    }

    /// Asks for the next return to be reported. Afterwards the caller sees all that was done before
    /// any return that will not be.
    void watch() noexcept { balance_.fetch_or(watched, std::memory_order_acq_rel); }

    /// `returned` for a count that may be watched. `report` runs while the endpoint still exists.
    template <class Report>
    bool returned(Report report) noexcept {
        std::int64_t balance = balance_.load(std::memory_order_relaxed);
        while ((balance & watched) == 0) {
            if (balance_.compare_exchange_weak(balance, balance - one, std::memory_order_acq_rel)) {
                return balance == one;
            }
        }
        // Once only. Whoever watches after this has seen this return, and is asking for the next.
        balance_.fetch_and(~watched, std::memory_order_acq_rel);
        report();
        return balance_.fetch_sub(one, std::memory_order_acq_rel) >> 1 == 1;
    }

private:
    static constexpr std::int64_t watched = 1;
    static constexpr std::int64_t one = 2;

    std::int64_t issued_ = 0;
    std::atomic<std::int64_t> balance_{0};  ///< No handle above 0 until the endpoint closes.
};

}  // namespace floe::detail
