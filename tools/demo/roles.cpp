#include "roles.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <thread>
#include <utility>

#include "must.hpp"
#include "picture.hpp"

namespace demo {

using namespace std::chrono_literals;

void run_camera(const floe::Participant& self, const Parent& parent) {
    constexpr auto period = Clock::duration(1s) / frames_per_second;
    auto frames = must(self.publisher<Frame>(topic));
    auto due = Clock::now();
    for (std::uint64_t number = 0; parent.listens(); ++number) {
        auto frame = must(frames.loan());
        frame->number = number;
        draw(*frame);
        frame->published = Clock::now();
        must(frames.publish(std::move(frame)));
        parent.tell({Clock::now(), {}, 0, frames.subscriber_count()});

        // After a stall a camera carries on from now. It does not catch up in a burst.
        due = std::max(due + period, Clock::now());
        std::this_thread::sleep_until(due);
    }
}

void run_consumer(const floe::Participant& self, const Parent& parent, std::size_t holds) {
    auto frames = must(self.subscriber<Frame>(topic, floe::keep_latest(1)));
    std::deque<floe::Sample<Frame>> held;
    while (parent.listens()) {
        auto taken = frames.take(100ms);
        const auto now = Clock::now();
        if (!taken && taken.error().code() == floe::Errc::timed_out) continue;

        held.push_back(must(std::move(taken)));
        const auto latency = now - held.back()->published;
        for (const auto& frame : held) {
            if (!is_intact(*frame)) throw std::runtime_error("a frame is not as it was drawn");
        }
        const bool is_replayed = held.back().original_time().has_value();
        if (held.size() > holds) held.pop_front();
        parent.tell({now, latency, held.size(), 0, is_replayed});
    }
}

}  // namespace demo
