// When a listener polls, on a clock of the test's own.

#include "adapters/iceoryx_c/linger.hpp"

#include <algorithm>
#include <chrono>

#include "support/catch.hpp"

namespace {

using floe::iox::Linger;
using Duration = Linger::Duration;
using namespace std::chrono_literals;

struct Listener {
    Linger linger;
    Linger::Time now{1000h};
    Duration polling{};
    bool answers = true;

    /// One wait, which takes `awake` if it polls and `asleep` if not. True if it polled.
    bool wait(Duration awake, Duration asleep) {
        const bool polls = linger.begin_wait(now);
        return end_wait(polls, std::min(awake, Linger::longest), polls ? awake : asleep);
    }

    /// One wait whose poll, if it has one, gives the core away for `length`.
    bool lose(Duration length) { return end_wait(linger.begin_wait(now), length, length); }

    bool end_wait(bool polls, Duration poll, Duration whole) {
        if (polls) {
            linger.end_poll(now + poll, whole <= poll);
            polling += poll;
        }
        now += whole;
        linger.end_wait(now, answers);
        return polls;
    }

    /// The time until an exchange is polled for again.
    Duration resume() {
        const Linger::Time start = now;
        while (!wait(10us, 100us) && now - start < 2min) {
        }
        return now - start;
    }

    /// How many of `count` waits in an exchange poll.
    int converse(int count) {
        int polls = 0;
        for (; count > 0; --count) polls += wait(10us, 100us) ? 1 : 0;
        return polls;
    }
};

}  // namespace

TEST_CASE("an exchange is polled for from its seventeenth wait") {
    Listener listener;
    CHECK(listener.converse(16) == 0);
    CHECK(listener.converse(255) == 255);
    CHECK(listener.converse(256'000) == 255'000);
}

TEST_CASE("waits of 200 us or more are never polled for") {
    const Duration gap = GENERATE(as<Duration>(), 200us, 1ms, 1s);
    Listener listener;
    for (int left = 10'000; left > 0; --left) listener.wait(gap, gap);
    CHECK(listener.polling == 0us);
}

TEST_CASE("a process that only receives never polls") {
    Listener listener;
    listener.answers = false;
    CHECK(listener.converse(100'000) == 0);
}

TEST_CASE("short bursts are never polled for") {
    Listener listener;
    for (int left = 1000; left > 0; --left) {
        listener.converse(15);
        listener.wait(1ms, 1ms);
    }
    CHECK(listener.polling == 0us);
}

TEST_CASE("a stream that polling does not quicken is polled for in 4% of the time") {
    const Duration gap = GENERATE(as<Duration>(), 5us, 20us, 26us, 50us, 100us, 199us);
    Listener listener;
    const auto polling_in_a_second = [&] {
        listener.polling = {};
        for (const Linger::Time end = listener.now + 1s; listener.now < end;)
            listener.wait(gap, gap);
        return listener.polling;
    };
    listener.converse(100'000);  // What this has shown must not last.
    polling_in_a_second();
    const Duration polling = polling_in_a_second();
    CHECK(polling > 30ms);
    CHECK(polling < 45ms);
}

TEST_CASE("an exchange that polling makes slower is seldom polled for") {
    Listener listener;
    int polls = 0;
    for (int left = 100'000; left > 0; --left) polls += listener.wait(12us, 8us) ? 1 : 0;
    CHECK(polls > 0);
    CHECK(polls < 2000);
}

TEST_CASE("an interruption does not end the polling") {
    Listener listener;
    listener.converse(1000);
    REQUIRE(listener.lose(500us));
    CHECK(listener.resume() < 2ms);
}

TEST_CASE("each lost time slice doubles the pause, up to a minute, until polling pays again") {
    Listener listener;
    listener.converse(1000);
    const auto pause_is_about = [&](Duration expected) {
        REQUIRE(listener.lose(4ms));
        return std::chrono::abs(listener.resume() - expected) <= 20ms;
    };
    for (Duration pause = 100ms; pause < 1min; pause *= 2) CHECK(pause_is_about(pause));
    CHECK(pause_is_about(1min));
    CHECK(pause_is_about(1min));
    listener.converse(1000);
    CHECK(pause_is_about(100ms));
}

TEST_CASE("listeners that gave up at different moments try again together") {
    Listener one;
    Listener other;
    other.now += 5ms;
    for (Listener* listener : {&one, &other}) {
        while (!listener->wait(150us, 100us)) {
        }
        while (listener->wait(150us, 100us)) {
        }
        listener->resume();
    }
    CHECK(std::chrono::abs(one.now - other.now) <= 100us);
}
