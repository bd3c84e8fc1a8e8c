#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "runtime/clock.hpp"

namespace floe::ros {

/// Counts the periods that pass with no message. As in DDS, the first message starts the count.
class Deadline {
public:
    explicit Deadline(Duration period) : period_(period) {}

    bool is_set() const { return period_ != infinite; }

    /// In any order.
    void note_message(Time time) {
        if (time > due_) return after_gaps_.push(time);
        if (const Time next = later(time, period_); due_ == never || next > due_) due_ = next;
    }

    /// Whether a message that has not been noted yet could change what `take_missed` gives.
    bool needs_news(Time now) const { return due_ == never || now > due_; }

    /// How many have been missed since the last call. `skipped` messages have come since then,
    /// before the last that was noted, at times that nobody knows. Each may have saved a period.
    std::int64_t take_missed(Time now, std::uint64_t skipped = 0) {
        std::uint64_t in_gaps = 0;
        for (; !after_gaps_.empty(); after_gaps_.pop()) {
            in_gaps += static_cast<std::uint64_t>(catch_up(after_gaps_.top()));
            due_ = std::max(due_, later(after_gaps_.top(), period_));
        }
        return static_cast<std::int64_t>(in_gaps - std::min(in_gaps, skipped)) + catch_up(now);
    }

    /// No message can bring a miss before this, so none has to wake whoever waits for it.
    Time next_check(Time now) const { return due_ != never ? due_ : later(now, period_); }

private:
    /// Returns how many periods have ended by then.
    std::int64_t catch_up(Time time) {
        if (time <= due_) return 0;
        const std::int64_t periods = (time - due_) / period_ + 1;
        due_ = later(due_ + (periods - 1) * period_, period_);
        return periods;
    }

    Duration period_;
    Time due_ = never;
    /// The messages after `due_`, earliest first. One that is noted later may yet fill the gap.
    std::priority_queue<Time, std::vector<Time>, std::greater<>> after_gaps_;
};

}  // namespace floe::ros
