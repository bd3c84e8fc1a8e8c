// Events, latest values, deadlines, timestamps, and what a publisher may refuse.

#include "platform/clock.hpp"
#include "support/domain.hpp"
#include "support/sleeper.hpp"

namespace floe::test {
namespace {

PublisherOptions with(bool PublisherOptions::*option, bool value = true) {
    PublisherOptions options;
    options.*option = value;
    return options;
}

}  // namespace

TEST_CASE("events keep their ids and order, and need neither a chunk nor a listener") {
    const TestDomain domain(pools({{64, 1}}));
    const auto participant = domain.join();
    const auto only_chunk = must(must(participant.publisher<int>("door")).loan());
    auto notifier = must(participant.notifier("door"));
    for (int i = 0; i < 5000; ++i) notifier.notify(1);

    auto in = must(participant.event_subscriber("door"));
    expect_error(in.take(), Errc::empty);
    for (const std::uint32_t id : {0U, 7U, 0x0fffffffU, 0x10000000U, 0xffffffffU}) {
        notifier.notify(id);
        const Event event = must(in.take());
        CHECK(event.id == id);
        CHECK(event.origin == participant.id());
    }
    for (std::uint32_t id = 0; id < 5000; ++id) notifier.notify(id);
    for (std::uint32_t id = 5000 - max_depth; id < 5000; ++id) REQUIRE(must(in.take()).id == id);
    CHECK(in.lost() == 5000 - max_depth);
    expect_error(in.take(1ms), Errc::timed_out, {"door"});
}

TEST_CASE("an event wakes a sleeper in another process") {
    const TestDomain domain;
    const Steps steps;
    Child sleeper([&] {
        auto in = domain.join().event_subscriber("e").value();
        steps.reach(1);
        verify(in.take(forever).value().id == 3);
    });
    REQUIRE(eventually([&] { return steps.has_reached(1) && is_asleep(sleeper.pid()); }));
    const auto participant = domain.join();
    must(participant.notifier("e")).notify(3);
    CHECK(sleeper.succeeds());
}

TEST_CASE("a latest-value reader gives the newest value as often as asked") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto early = must(participant.latest<int>("speed"));
    expect_error(early.get(), Errc::empty);
    std::optional out = must(participant.publisher<int>("speed", with_history(1)));
    publish_range(*out, 0, 50);
    auto late = must(participant.latest<int>("speed"));
    CHECK(must(late.get()) == 49);
    CHECK(must(early.get()) == 49);
    must(out->publish(50));
    out.reset();
    must(must(participant.publisher<int>("speed")).publish(51));
    CHECK(must(early.get()) == 51);
    CHECK(**must(early.sample()) == 51);
    CHECK(early.publisher_count() == 0);
}

TEST_CASE("a subscriber is told once in each period that its topic is silent") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<int>("t"));
    const auto start = std::chrono::steady_clock::now();
    auto in = must(participant.subscriber<int>("t", keep_latest(1), {0, 8, 20ms}));
    expect_error(in.take(forever), Errc::deadline_missed, {"'t'", "20 ms", "1 publishers"});
    expect_error(in.take(forever), Errc::deadline_missed);
    CHECK(std::chrono::steady_clock::now() - start >= 40ms);

    auto set = must(participant.wait_set());
    must(set.attach(in));
    CHECK(must(set.wait()).contains(in));
    must(out.publish(1));
    const auto before_take = std::chrono::steady_clock::now();
    CHECK(*must(in.take()) == 1);
    CHECK(must(set.wait()).contains(in));
    CHECK(std::chrono::steady_clock::now() - before_take >= 20ms);
    expect_error(in.take(), Errc::deadline_missed);
    expect_error(participant.subscriber<int>("t", keep_latest(1), {0, 8, 0ms}),
                 Errc::invalid_argument, {"deadline"});
}

TEST_CASE("a sample has the time of its publish only if the publisher asks for it") {
    const TestDomain domain(pools({{64, 1}}));
    const auto participant = domain.join();
    auto in = must(participant.subscriber<int>("t", lossless(1)));
    auto stamping = must(participant.publisher<int>("t", with(&PublisherOptions::timestamps)));
    auto loan = must(stamping.loan());
    const auto before = std::chrono::steady_clock::now();
    must(stamping.publish(std::move(loan)));
    const auto after = std::chrono::steady_clock::now();
    const auto time = must(in.take()).timestamp();
    CHECK((time >= before && time <= after + detail::clock_lag));
    must(must(participant.publisher<int>("t")).publish(1));
    CHECK_FALSE(must(in.take()).timestamp());
}

TEST_CASE("a publisher that never blocks refuses a lossless subscriber in either start order") {
    const TestDomain domain;
    const auto participant = domain.join("camera");
    auto early = must(participant.subscriber<int>("t", lossless(1)));
    auto lax = must(participant.subscriber<int>("t", keep_latest(8)));
    auto out = must(participant.publisher<int>("t", with(&PublisherOptions::never_block)));
    publish_range(out, 0, 5);
    expect_error(early.take(), Errc::delivery_mismatch, {"camera", "never_block", "keep_latest"});
    expect_error(early.take(patience), Errc::delivery_mismatch);
    expect_error(participant.subscriber<int>("t", lossless(1)), Errc::delivery_mismatch);
    CHECK(take_all(lax) == range(0, 5));
}

TEST_CASE("an exclusive topic has one publisher, and a restarted one takes over at once") {
    const QuietDomain domain(pools({{64, 4}}));
    const auto participant = domain.join("second");
    const Steps steps;
    Child first([&] {
        const auto out =
            domain.join("first").publisher<int>("t", with(&PublisherOptions::exclusive)).value();
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    expect_error(participant.publisher<int>("t"), Errc::name_taken, {"'first'", "exclusive"});
    first.kill();
    const auto plain = must(participant.publisher<int>("t"));
    expect_error(participant.publisher<int>("t", with(&PublisherOptions::exclusive)),
                 Errc::name_taken, {"'second'"});
}

TEST_CASE("a withdrawn publisher is not counted, publishes nothing and gives no history") {
    const TestDomain domain;
    const auto participant = domain.join();
    PublisherOptions options = with(&PublisherOptions::offered, false);
    options.history = 1;
    auto out = must(participant.publisher<int>("t", options));
    auto in = must(participant.subscriber<int>("t", lossless(4)));
    CHECK(in.publisher_count() == 0);
    expect_error(out.publish(0), Errc::not_offered, {"offer()"});
    out.offer();
    CHECK(in.publisher_count() == 1);
    must(out.publish(1));
    out.withdraw();
    CHECK_FALSE(out.is_offered());
    CHECK(in.publisher_count() == 0);
    CHECK(take_all(in) == range(1, 2));
    auto late = must(participant.subscriber<int>("t", lossless(4), {1, 8}));
    out.offer();
    must(out.publish(2));
    CHECK(take_all(late) == range(2, 3));
}

TEST_CASE("a Latest that starts while a publisher is withdrawn gets its value at the offer") {
    const TestDomain domain;
    const auto self = domain.join();
    const auto kept = with_history(1);
    auto older = must(self.publisher<Large>("t", kept));
    std::optional out = must(self.publisher<Large>("t", kept));
    must(older.publish(1));
    must(out->publish(2));
    out->withdraw();
    auto latest = must(self.latest<Large>("t"));
    auto set = must(self.wait_set());
    must(set.attach(latest, 0, GENERATE(Report::while_ready, Report::on_arrival)));
    CHECK(set.wait(0s));
    CHECK(must(latest.get()) == 1);
    expect_error(set.wait(0s), Errc::timed_out);

    SECTION("and wakes up for it") {
        const Sleeper sleeper([&] { return set.wait(forever); });
        out->offer();
        CHECK(sleeper.succeeds());
        CHECK(must(latest.get()) == 2);
    }
    SECTION("unless a newer one has come") {
        must(older.publish(3));
        CHECK(must(latest.get()) == 3);
        out->offer();
        expect_error(set.wait(0s), Errc::timed_out);
        CHECK(must(latest.get()) == 3);
    }
    SECTION("and the next withdrawal takes nothing back") {
        out->offer();
        out->withdraw();
        CHECK(set.wait(0s));
        CHECK(must(latest.get()) == 2);
    }
    SECTION("or hides what others publish") {
        out->offer();
        CHECK(set.wait(0s));
        CHECK(must(latest.get()) == 2);
        out->withdraw();
        must(older.publish(3));
        CHECK(set.wait(0s));
    }
    SECTION("and never, if it closes first") {
        out.reset();
        expect_error(set.wait(0s), Errc::timed_out);
        CHECK(must(latest.get()) == 1);
        CHECK(chunks_used(self) == 1);
    }
}

TEST_CASE("a subscriber can ignore its own participant, in either start order") {
    const TestDomain domain;
    const auto self = domain.join();
    auto early = must(self.publisher<int>("t"));
    auto in = must(self.subscriber<int>("t", lossless(1), {0, 8, forever, true}));
    auto late = must(self.publisher<int>("t"));
    publish_range(early, 0, 3);
    publish_range(late, 0, 3);
    must(must(domain.join().publisher<int>("t")).publish(7));
    CHECK(take_all(in) == range(7, 8));
}

TEST_CASE("each side can wait for the other") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<int>("down"));
    auto in = must(participant.subscriber<int>("up", lossless(1)));
    expect_error(out.wait_for_subscribers(1ms), Errc::timed_out, {"down", "0 of 1"});
    expect_error(in.wait_for_publishers(1ms), Errc::timed_out, {"up", "0 of 1"});
    const Steps steps;
    Child peer([&, parent = getpid()] {
        const auto self = domain.join();
        const auto one = self.subscriber<int>("down", lossless(1)).value();
        verify(eventually([&] { return steps.has_reached(1) && is_asleep(parent); }));
        const auto two = self.subscriber<int>("down", lossless(1)).value();
        verify(eventually([&] { return steps.has_reached(2) && is_asleep(parent); }));
        const auto up = self.publisher<int>("up").value();
        steps.await(3);
    });
    steps.reach(1);
    must(out.wait_for_subscribers(forever, 2));
    steps.reach(2);
    must(in.wait_for_publishers(forever));
    steps.reach(3);
    CHECK(peer.succeeds());
}

}  // namespace floe::test
