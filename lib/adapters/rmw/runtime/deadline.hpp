#pragma once

#include <utility>

#include "runtime/clock.hpp"

namespace floe::ros {

/// Counts the periods that pass with no message. As in DDS, the first message starts the count.
class Deadline {
public:
    explicit Deadline(Duration period) : period_(period) {}

    bool is_set() const { return period_ != infinite; }

    void note_message(Time time) {
        catch_up(time);
        if (const Time next = later(time, period_); due_ == never || next > due_) due_ = next;
    }

    /// Whether a message that has not been noted yet could change what `take_missed` gives.
    bool needs_news(Time now) const { return due_ == never || now > due_; }

    /// How many have been missed since the last call.
    std::int64_t take_missed(Time now) {
        catch_up(now);
        return std::exchange(missed_, 0);
    }

    /// No message can bring a miss before this, so none has to wake whoever waits for it.
    Time next_check(Time now) const { return due_ != never ? due_ : later(now, period_); }

private:
    void catch_up(Time time) {
        if (time <= due_) return;
        const std::int64_t periods = (time - due_) / period_ + 1;
        missed_ += periods;
        due_ = later(due_ + (periods - 1) * period_, period_);
    }

    Duration period_;
    Time due_ = never;
    std::int64_t missed_ = 0;
};

}  // namespace floe::ros
