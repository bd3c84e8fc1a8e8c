// Timestamps on request, original times, tracing, and the counters that inspectors read.

#include <thread>

#include "platform/clock.hpp"
#include "support/insides.hpp"

namespace floe::test {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<Stage> stages_of(Tracer& tracer) {
    std::vector<Stage> stages;
    must(tracer.collect(stages));
    return stages;
}

/// Whether the publisher in the first channel reads the clock for its next sample.
bool reads_the_clock(const Insides& insides, Publisher<int>& out) {
    must(out.publish(0));
    return insides.ring(0).slot_of(insides.channel(0)->head - 1).time != 0;
}

template <std::size_t N>
void check_original_times(const Participant& self) {
    using Bytes = std::array<char, N>;
    PublisherOptions options;
    options.replays = true;
    auto out = must(self.publisher<Bytes>(std::to_string(N), options));
    auto in = must(self.subscriber<Bytes>(std::to_string(N), keep_latest(4)));
    Bytes bytes;
    bytes.fill('x');
    for (const auto original : {0ns, 1'700'000'000'123'456'789ns}) {
        auto loan = must(out.loan());
        *loan = bytes;
        const auto before = Clock::now();
        must(out.republish(std::move(loan), WallTime(original)));
        const auto sample = must(in.take());
        CHECK(*sample == bytes);
        CHECK(sample.original_time() == WallTime(original));
        CHECK(sample.timestamp() >= before);
    }
    must(out.publish(bytes));
    CHECK_FALSE(must(in.take()).original_time());
}

}  // namespace

TEST_CASE("a subscriber that asks for timestamps gets them, alone and only while it is there") {
    const TestDomain domain;
    const auto self = domain.join();
    auto out = must(self.publisher<int>("t"));
    auto plain = must(self.subscriber<int>("t", keep_latest(1)));
    const Insides insides(domain);
    CHECK_FALSE(reads_the_clock(insides, out));
    {
        SubscriberOptions options;
        options.timestamps = true;
        auto asking = must(self.subscriber<int>("t", keep_latest(1), options));
        const auto before = Clock::now();
        CHECK(reads_the_clock(insides, out));
        CHECK(must(asking.take()).timestamp() >= before);
        CHECK_FALSE(must(plain.take()).timestamp());
    }
    CHECK_FALSE(reads_the_clock(insides, out));
}

TEST_CASE("one thread's timestamps rise across its topics, however coarse the clock is") {
    const TestDomain domain;
    const auto self = domain.join();
    PublisherOptions options;
    options.timestamps = true;
    auto left = must(self.publisher<int>("left", options));
    auto right = must(self.publisher<int>("right", options));
    auto from_left = must(self.subscriber<int>("left", keep_latest(100)));
    auto from_right = must(self.subscriber<int>("right", keep_latest(100)));
    for (int number = 0; number < 100; ++number) {
        must(left.publish(number));
        must(right.publish(number));
    }
    std::optional<Clock::time_point> last;
    for (int number = 0; number < 200; ++number) {
        const auto time = must((number % 2 == 0 ? from_left : from_right).take()).timestamp();
        REQUIRE(time > last);
        last = time;
    }
}

TEST_CASE("a replayed sample of any size has its original time beside its timestamp") {
    const TestDomain domain;
    const auto self = domain.join();
    check_original_times<8>(self);
    check_original_times<80>(self);
    check_original_times<max_copied_size>(self);
    check_original_times<1000>(self);
    auto plain = must(self.publisher<int>("plain"));
    expect_error(plain.republish(must(plain.loan()), {}), Errc::invalid_argument, {"replays"});
}

TEST_CASE("a tracer sees each wait and each hold, with a release on another thread") {
    const TestDomain domain;
    const auto self = domain.join();
    auto out = must(self.publisher<Large>("t"));
    auto in = must(self.subscriber<Large>("t", lossless(8)));
    auto other = must(self.subscriber<int>("other", lossless(8)));
    auto tracer = must(domain.join().tracer("t"));
    must(must(self.publisher<int>("other")).publish(1));
    must(other.take());

    const auto start = Clock::now();
    must(out.publish(1));
    const auto published = Clock::now();
    auto sample = must(in.take());
    const auto taken = Clock::now();
    std::thread([&] { sample.reset(); }).join();

    const std::vector<Stage> stages = stages_of(tracer);
    REQUIRE(stages.size() == 2);
    const Stage& wait = stages[0];
    const Stage& hold = stages[1];
    CHECK((!wait.is_hold && hold.is_hold && hold.from == wait.to));
    CHECK((wait.subscriber == in.id() && wait.publisher == out.id() && wait.origin == self.id()));
    CHECK(
        (start <= wait.from && wait.from <= published + detail::clock_lag && published <= wait.to));
    CHECK((wait.to <= taken + detail::clock_lag && taken <= hold.to));

    publish_range(out, 0, 5);
    CHECK(must(in.take_batch(8, [](const Large&) {})) == 5);
    CHECK(stages_of(tracer).size() == 10);
    CHECK(chunks_used(self) == 0);
}

TEST_CASE("a tracer that looks too seldom counts what it has missed") {
    const TestDomain domain;
    const auto self = domain.join();
    auto out = must(self.publisher<int>("t"));
    auto in = must(self.subscriber<int>("t", lossless(8)));
    auto tracer = must(self.tracer());
    for (int round = 0; round < 5000; ++round) {
        out.publish(round).value();
        in.take().value();
    }
    const std::vector<Stage> stages = stages_of(tracer);
    CHECK(stages.size() + tracer.missed() == 10'000);
    CHECK(stages.back().sequence == 4999);
}

TEST_CASE("tracing passes from one tracer to another, and ends with the last one's death") {
    const TestDomain domain;
    const auto self = domain.join();
    auto out = must(self.publisher<int>("t"));
    auto in = must(self.subscriber<int>("t", keep_latest(1)));
    const Insides insides(domain);
    const Steps steps;
    Child first([&] {
        const auto tracer = domain.join("tracer").tracer().value();
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    std::optional second = must(self.tracer());
    CHECK(reads_the_clock(insides, out));
    auto held = must(in.take());
    CHECK(stages_of(*second).size() == 1);

    first.kill();
    CHECK(eventually([&] { return !reads_the_clock(insides, out); }));
    CHECK(stages_of(*second).empty());
    CHECK(reads_the_clock(insides, out));
    second.reset();
    CHECK_FALSE(reads_the_clock(insides, out));

    // The trace stays for as long as a release may write to it.
    const auto has_trace_after_collection = [&] {
        insides->header().allowance = 0;
        must(self.wait_set());
        return static_cast<bool>(insides.subscriber(0)->trace.load());
    };
    must(in.take());
    CHECK(has_trace_after_collection());
    held.reset();
    CHECK_FALSE(has_trace_after_collection());
}

TEST_CASE("a snapshot shows loans that are all out, limits, deadlines and timeouts") {
    const TestDomain domain;
    const auto self = domain.join();
    const auto reader = domain.join();
    PublisherOptions sending = blocking_for(0s);
    sending.max_loans = 2;
    auto out = must(self.publisher<int>("t", sending));
    auto in = must(reader.subscriber<int>("t", lossless(1), {0, 1, 1ms}));
    const auto publisher = [&] { return must(self.snapshot()).topics[0].publishers[0]; };

    auto first = must(out.loan());
    CHECK_FALSE(publisher().all_loans_out);
    auto second = must(out.loan());
    CHECK(publisher().all_loans_out);
    expect_error(out.loan(), Errc::limit_reached);
    second = {};
    CHECK_FALSE(publisher().all_loans_out);
    second = must(out.loan());
    must(out.publish(std::move(second)));
    CHECK_FALSE(publisher().all_loans_out);
    expect_error(out.publish(std::move(first)), Errc::timed_out);
    CHECK((publisher().refused_loans == 1 && publisher().timeouts == 1));
    CHECK(publisher().held_back_by == reader.id());

    auto held = must(in.take());
    expect_error(in.take(), Errc::limit_reached);
    held.reset();
    expect_error(in.take(patience), Errc::deadline_missed);
    const SubscriberInfo seen = must(self.snapshot()).topics[0].subscribers[0];
    CHECK((seen.taken == 1 && seen.max_held == 1 && seen.refused_takes == 1));
    CHECK((seen.deadline == 1ms && seen.missed_deadlines == 1));
}

}  // namespace floe::test
