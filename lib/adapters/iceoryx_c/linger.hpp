#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

namespace floe::iox {

/// Decides when a listener polls for its next event before it sleeps.
///
/// That saves the sender a system call and the listener a wake-up. But it takes processor time, and
/// a poller that yields to a busy thread is away for a whole time slice. So it polls only in a
/// quick exchange, where each wake-up holds up the next message, and keeps an account that stops it
/// where it does not pay. A turn is the time from one event to the next.
class Linger {
public:
    using Time = std::chrono::steady_clock::time_point;
    using Duration = std::chrono::nanoseconds;

    /// The limit of one poll, and of a wait that counts as quick.
    static constexpr Duration longest = std::chrono::microseconds(200);

    /// Whether the wait that begins `now` should poll.
    bool begin_wait(Time now) noexcept {
        start_ = now;
        // One in 256 sleeps in any case, to keep `sleeping_turn_` true.
        polls_ = turns_ == least_turns && has_credit() && ++chances_ != 0;
        return polls_;
    }

    bool is_over(Time now) const noexcept { return now - start_ >= longest; }

    void end_poll(Time now, bool found) noexcept {
        const Duration length = now - start_;
        if (length > time_slice) {
            fine_ = std::clamp(2 * fine_, time_slice, heaviest_fine);
            balance_ = -fine_;
            return;
        }
        // It pays if the turn is quicker by a quarter of the poll. A paced stream's never is.
        const Duration gain = sleeping_turn_ - (now - last_event_) - length / 4;
        book(found ? std::max(gain, -length) : -length);
        if (balance_ == most_credit) fine_ = {};
    }

    /// `sent`: whether the process has sent anything in this turn.
    void end_wait(Time now, bool sent) noexcept {
        const Duration turn = std::min<Duration>(now - std::exchange(last_event_, now), longest);
        turns_ = sent && !is_over(now) ? std::min(turns_ + 1, least_turns) : 0;
        if (turns_ != 0 && !polls_) sleeping_turn_ += (turn - sleeping_turn_) / 8;
    }

private:
    static constexpr int least_turns = 16;
    /// The account gets a hundredth of the time, since only a poll can tell whether polls pay.
    static constexpr Duration allowance_period = std::chrono::milliseconds(20);
    /// Enough to outlast a few interrupts.
    static constexpr Duration most_credit = std::chrono::milliseconds(1);
    /// A longer poll has given the core to a busy thread, which is likely to stay.
    static constexpr Duration time_slice = std::chrono::milliseconds(1);
    /// The allowance pays it off in a minute.
    static constexpr Duration heaviest_fine = std::chrono::milliseconds(600);

    void book(Duration amount) noexcept { balance_ = std::min(balance_ + amount, most_credit); }

    bool has_credit() noexcept {
        // All listeners get their allowance at the same moments. An exchange may be quick enough
        // only if both sides poll, so they must try together.
        const Time period = start_ - start_.time_since_epoch() % allowance_period;
        book((period - std::exchange(credited_, period)) / 100);
        return balance_ > Duration::zero();
    }

    Time start_{};  ///< Of this wait.
    bool polls_ = false;
    std::uint8_t chances_ = 0;
    Time last_event_{};
    int turns_ = 0;             ///< In a row that had a send and a quick wait.
    Duration sleeping_turn_{};  ///< Their moving average, without polls.

    Duration balance_{};
    Duration fine_{};  ///< For the last lost time slice, until polling has paid again.
    Time credited_{};
};

}  // namespace floe::iox
