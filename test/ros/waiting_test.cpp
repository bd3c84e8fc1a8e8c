#include "ros/support.hpp"

namespace floe::ros {
namespace {

using Waitables = std::vector<Waitable*>;

/// Those that are ready, and nulls for the others.
Waitables ready_in(WaitSet& set, Waitables all, Duration timeout = 0s) {
    set.wait(all, timeout);
    return all;
}

TEST_CASE("a wait reports what it was asked for and is ready, and a guard condition once") {
    RosDomain domain;
    const Node node = domain.node();
    WaitSet set(*node.context()->participant());
    Publisher out(node, "/a", cpp_type<BasicTypes>(), {});
    Subscription heard(node, "/a", cpp_type<BasicTypes>(), GENERATE(Qos(), keep_all()));
    Subscription silent(node, "/b", cpp_type<BasicTypes>(), {});
    const auto guard = std::make_shared<Guard>();
    const Waitables all{&heard.inbox(), &silent.inbox(), guard.get()};
    CHECK(ready_in(set, all, 1ms) == Waitables(3));

    publish_numbers(out, 0, 1);
    guard->trigger();
    CHECK(ready_in(set, all) == Waitables{all[0], nullptr, all[2]});
    CHECK(ready_in(set, all) == Waitables{all[0], nullptr, nullptr});
    CHECK(ready_in(set, {all[1], all[2]}, 5ms) == Waitables(2));
    CHECK(ready_in(set, all) == Waitables{all[0], nullptr, nullptr});
    take_numbers(heard);
    CHECK(ready_in(set, all) == Waitables(3));
}

TEST_CASE(
    "sets take turns with a subscription, or wait for it together, and none misses a message") {
    RosDomain domain;
    const Node node = domain.node();
    Publisher out(node, "/t", cpp_type<BasicTypes>(), {});
    Subscription in(node, "/t", cpp_type<BasicTypes>(), {});
    WaitSet first(*node.context()->participant());
    WaitSet second(*node.context()->participant());
    std::atomic<int> woken{0};
    const auto wait_in = [&](WaitSet& set) {
        return std::thread(
            [&] { woken += ready_in(set, {&in.inbox()}, patience)[0] != nullptr ? 1 : 0; });
    };
    for (int round = 0; round < 200; ++round) {
        std::vector<std::thread> waiters;
        if (round >= 100 || round % 2 == 0) waiters.push_back(wait_in(first));
        if (round >= 100 || round % 2 == 1) waiters.push_back(wait_in(second));
        publish_numbers(out, round, round + 1);
        for (std::thread& one : waiters) one.join();
        REQUIRE(take_numbers(in) == numbers(round, round + 1));
    }
    CHECK(woken == 300);
}

TEST_CASE(
    "a set is woken by a guard condition on another thread, and by another domain's message") {
    RosDomain domain;
    RosDomain other_domain;
    const Node node = domain.node();
    const Node abroad = other_domain.node();
    Publisher out(abroad, "/t", cpp_type<BasicTypes>(), {});
    Subscription in(abroad, "/t", cpp_type<BasicTypes>(), {});
    CHECK(Subscription(node, "/t", cpp_type<BasicTypes>(), {}).publisher_count() == 0);
    const auto guard = std::make_shared<Guard>();
    std::thread waker([&, sleeper = gettid()] {
        eventually([&] { return test::is_asleep(sleeper); });
        guard->trigger();
        eventually([&] { return test::is_asleep(sleeper); });
        publish_numbers(out, 0, 1);
    });
    CHECK(becomes_ready(node, *guard));
    CHECK(becomes_ready(node, in.inbox()));
    waker.join();
}

TEST_CASE("a callback is told of each message once, also of those before it up to the depth") {
    RosDomain domain;
    const Node node = domain.node();
    std::atomic<std::size_t> told{0};
    Publisher out(node, "/t", cpp_type<BasicTypes>(), {});
    Subscription in(node, "/t", cpp_type<BasicTypes>(), keep_last(3));
    publish_numbers(out, 0, 5);
    in.inbox().set_callback([&](std::size_t count) { told += count; });
    CHECK(told == 3);
    for (std::size_t expected = 4; expected < 50; ++expected) {
        publish_numbers(out, 0, 1);
        REQUIRE(eventually([&] { return told == expected; }));
        CHECK(becomes_ready(node, in.inbox(), 0s));
        if (expected % 7 == 0) take_numbers(in);
    }
    in.inbox().set_callback({});
    publish_numbers(out, 0, 1);
    CHECK(told == 49);
}

TEST_CASE(
    "a callback hears of a message that a deadline or a deep queue has moved, even after it has "
    "thrown") {
    RosDomain domain;
    const Node node = domain.node();
    Qos qos = GENERATE(keep_last(10), keep_all());
    qos.deadline = 1us;
    std::atomic<std::size_t> told{0};
    Publisher out(node, "/t", cpp_type<BasicTypes>(), qos);
    Subscription in(node, "/t", cpp_type<BasicTypes>(), qos);
    Subscription blocker(node, "/block", cpp_type<BasicTypes>(), {});
    in.inbox().set_callback([&](std::size_t count) {
        told += count;
        throw Failure("from the user");
    });
    // The relay is busy until the monitor has seen the message.
    blocker.inbox().set_callback([&](std::size_t) {
        publish_numbers(out, 0, 1);
        eventually([&] { return in.inbox().deadline_missed->poll(); });
    });
    Publisher starter(node, "/block", cpp_type<BasicTypes>(), {});
    publish_numbers(starter, 0, 1);
    CHECK(eventually([&] { return told == 1; }));
    publish_numbers(out, 1, 2);
    CHECK(eventually([&] { return told == 2; }));
}

TEST_CASE("a callback may fill a deep queue of its own context") {
    RosDomain domain;
    const Node node = domain.node();
    std::atomic<bool> is_done{false};
    Publisher out(node, "/deep", cpp_type<BasicTypes>(), keep_all());
    const Subscription deep(node, "/deep", cpp_type<BasicTypes>(), keep_all());
    Subscription in(node, "/start", cpp_type<BasicTypes>(), keep_all());
    in.inbox().set_callback([&](std::size_t) {
        publish_numbers(out, 0, 2000);
        is_done = true;
    });
    Publisher starter(node, "/start", cpp_type<BasicTypes>(), {});
    publish_numbers(starter, 0, 1);
    CHECK(eventually([&] { return is_done.load(); }));
    node.context()->shut_down();
}

TEST_CASE("a full registry fails only what needs room in it, and only meanwhile") {
    RosDomain domain;
    ParticipantOptions options;
    options.domain = domain.name;
    options.config = Config();
    options.config->limits.subscribers = 16;
    const auto filler = Participant::join("filler", options).value();
    const Node node = domain.node();
    std::atomic<std::size_t> told{0};
    Subscription in(node, "/t", cpp_type<BasicTypes>(), {});
    CHECK_FALSE(becomes_ready(node, in.inbox(), 0s));
    std::vector<floe::WaitSet> ballast;
    while (auto one = filler.wait_set()) ballast.push_back(std::move(*one));
    CHECK_FALSE(becomes_ready(node, in.inbox(), 0s));  // As in each of rclpy's turns.

    Qos leased;
    leased.manual_liveliness = true;
    leased.lease = 1ms;
    Publisher out(node, "/t", cpp_type<BasicTypes>(), leased);
    CHECK(eventually([&] { return out.watch().lease.lost->poll(); }));
    const auto count = [&](std::size_t more) { told += more; };
    CHECK_THROWS_AS(in.inbox().set_callback(count), Failure);
    ballast.clear();
    CHECK(eventually([&] { return in.liveliness_changed().take().second.total == 1; }));
    in.inbox().set_callback(count);
    publish_numbers(out, 0, 1);
    CHECK(eventually([&] { return told == 1; }));
}

TEST_CASE("a callback may take, and may destroy its own subscription") {
    RosDomain domain;
    const Node node = domain.node();
    Publisher out(node, "/t", cpp_type<BasicTypes>(), {});
    auto in = std::make_unique<Subscription>(node, "/t", cpp_type<BasicTypes>(), Qos());
    std::atomic<int> taken{0};
    in->inbox().set_callback([&](std::size_t) {
        const int number = take_numbers(*in).at(0);
        in.reset();
        taken = number;
    });
    publish_numbers(out, 7, 8);
    CHECK(eventually([&] { return taken == 7; }));
    CHECK(out.subscription_count() == 0);
}

TEST_CASE("threads publish, wait and take at once, and each message is taken once") {
    constexpr int count = 3000;
    RosDomain domain;
    const Node node = domain.node();
    Publisher out(node, "/t", cpp_type<BasicTypes>(), keep_all());
    Subscription in(node, "/t", cpp_type<BasicTypes>(), keep_all());
    std::vector<std::atomic<int>> times(2 * std::size_t{count});
    std::atomic<int> taken{0};
    std::vector<std::thread> threads;
    for (const int start : {0, count}) {
        threads.emplace_back([&, start] { publish_numbers(out, start, start + count); });
        threads.emplace_back([&] {
            for (const Time end = Clock::now() + patience;
                 taken < 2 * count && Clock::now() < end;) {
                becomes_ready(node, in.inbox(), 10ms);
                for (const int number : take_numbers(in))
                    taken += ++times[static_cast<std::size_t>(number)];
            }
        });
    }
    for (std::thread& one : threads) one.join();
    CHECK(std::all_of(times.begin(), times.end(), [](const auto& one) { return one == 1; }));
}

}  // namespace
}  // namespace floe::ros
