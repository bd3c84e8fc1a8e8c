#pragma once

#include <deque>

#include "record/budget.hpp"

namespace tools::recording {

/// The batches of the last seconds, for an incident.
class Ring {
public:
    Ring(std::chrono::nanoseconds length, std::uint64_t most_bytes)
        : length_(static_cast<std::uint64_t>(length.count())), most_bytes_(most_bytes) {}

    void add(SharedBatch batch) {
        bytes_ += batch->memory;
        const std::uint64_t now = batch->end_time;
        batches_.push_back(std::move(batch));
        forget_before(now);
        for (; bytes_ > most_bytes_; drop_oldest()) was_cut_short_ = true;
    }

    /// Those that reach into the last seconds before that log time.
    const std::deque<SharedBatch>& as_of(std::uint64_t now) {
        forget_before(now);
        return batches_;
    }

    std::uint64_t bytes() const { return bytes_; }
    /// Whether it has ever lacked the memory for its length.
    bool was_cut_short() const { return was_cut_short_; }

private:
    void forget_before(std::uint64_t now) {
        while (!batches_.empty() && batches_.front()->end_time + length_ < now) drop_oldest();
    }

    void drop_oldest() {
        bytes_ -= batches_.front()->memory;
        batches_.pop_front();
    }

    std::uint64_t length_;
    std::uint64_t most_bytes_;
    std::deque<SharedBatch> batches_;
    std::uint64_t bytes_ = 0;
    bool was_cut_short_ = false;
};

}  // namespace tools::recording
