#pragma once

#include <functional>
#include <map>
#include <queue>
#include <vector>

#include "runtime/clock.hpp"

namespace floe::ros {

/// One publisher's messages that a depth has pushed out in a row, so that nobody saw their times.
struct Skipped {
    std::uint64_t count = 0;
    Time after;  ///< When the last one before them was sent.
};

/// Counts the periods that pass with no message. As in DDS, the first message starts the count.
class Deadline {
public:
    explicit Deadline(Duration period) : period_(period) {}

    bool is_set() const { return period_ != infinite; }

    /// In any order. Just before it, its publisher may have sent some that were `skipped`.
    void note_message(Time time, const Skipped& skipped = {}) {
        if (time > due_) {
            if (skipped.count != 0) unseen_.emplace(skipped.after, Unseen{time, skipped.count});
            return after_gaps_.push(time);
        }
        if (const Time next = later(time, period_); due_ == never || next > due_) due_ = next;
    }

    /// Whether a message that has not been noted yet could change what `take_missed` gives.
    bool needs_news(Time now) const { return due_ == never || now > due_ || !after_gaps_.empty(); }

    /// How many have been missed since the last call.
    std::int64_t take_missed(Time now) {
        std::int64_t missed = 0;
        for (; !after_gaps_.empty(); after_gaps_.pop()) {
            const Time end = after_gaps_.top();
            missed += less_skipped(catch_up(end), end);
            due_ = std::max(due_, later(end, period_));
        }
        unseen_.clear();
        return missed + catch_up(now);
    }

    /// No message can bring a miss before this, so none has to wake whoever waits for it.
    Time next_check(Time now) const { return due_ != never ? due_ : later(now, period_); }

private:
    struct Unseen {
        Time before;
        std::uint64_t count;
    };

    /// Each skipped message that may have been sent in the gap up to `end` may have saved a period.
    std::int64_t less_skipped(std::int64_t periods, Time end) {
        auto left = static_cast<std::uint64_t>(periods);
        for (auto one = unseen_.begin(); left != 0 && one != unseen_.end() && one->first < end;) {
            Unseen& unseen = one->second;
            const std::uint64_t saved = unseen.before < end ? 0 : std::min(left, unseen.count);
            left -= saved;
            unseen.count -= saved;
            one = saved == 0 ? unseen_.erase(one) : std::next(one);
        }
        return static_cast<std::int64_t>(left);
    }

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
    std::multimap<Time, Unseen> unseen_;  ///< What those have skipped, by `Skipped::after`.
};

}  // namespace floe::ros
