#include <poll.h>
#include <sched.h>

#include <csignal>
#include <set>
#include <thread>

#include "platform/clock.hpp"
#include "support/domain.hpp"

namespace floe::test {
namespace {

using Tags = std::multiset<std::uint64_t>;

Tags tags_of(WaitSet& set, Timeout timeout = 0ms) {
    Tags tags;
    const auto ready = set.wait(timeout);
    if (!ready) verify_error(ready, Errc::timed_out);
    if (ready) {
        for (const Ready::Entry& entry : *ready) tags.insert(entry.tag);
    }
    return tags;
}

bool is_readable(int descriptor, std::chrono::milliseconds wait = 0ms) {
    pollfd request{descriptor, POLLIN, 0};
    return poll(&request, 1, static_cast<int>(wait.count())) == 1;
}

}  // namespace

TEST_CASE("one wait set takes every kind of source, and reports each until it is taken") {
    const TestDomain domain;
    const auto self = domain.join();
    auto set = must(self.wait_set());
    auto in = must(self.subscriber<int>("t", lossless(4)));
    auto latest = must(self.latest<int>("state"));
    auto events = must(self.event_subscriber("e"));
    auto server = must(self.server<int, int>("s"));
    auto discovery = must(self.discovery("new"));
    auto trigger = must(Trigger::create());
    must(set.attach(in, 1));
    must(set.attach(latest, 2));
    must(set.attach(events, 3));
    must(set.attach(server, 4));
    must(set.attach(discovery, 5));
    must(set.attach(trigger, 6));
    auto out = must(self.publisher<int>("t"));
    auto client = must(self.client<int, int>("s"));
    CHECK(tags_of(set).empty());

    publish_range(out, 0, 2);
    must(must(self.publisher<int>("state")).publish(1));
    must(self.notifier("e")).notify();
    auto pending = must(client.send(1));
    must(set.attach(pending, 7));
    const auto newcomer = must(self.publisher<int>("new"));
    trigger.fire();
    trigger.fire();
    CHECK(tags_of(set) == Tags{1, 2, 3, 4, 5, 6});
    CHECK(tags_of(set) == Tags{1, 2, 3, 4, 5});

    must(in.take());
    must(latest.get());
    must(events.take());
    must(server.respond(must(server.take()), 2));
    must(discovery.take());
    CHECK(tags_of(set) == Tags{1, 7});
    must(in.take());
    must(pending.take());
    CHECK(tags_of(set).empty());
}

TEST_CASE("a wait set holds its 1,024 sources, and each comes first in turn") {
    const TestDomain domain;
    const auto self = domain.join();
    auto set = must(self.wait_set());
    std::vector<Subscriber<int>> all;
    for (std::uint32_t index = 0; index < max_sources; ++index) {
        all.push_back(must(self.subscriber<int>(std::to_string(index), keep_latest(1))));
        must(set.attach(all.back(), index));
    }
    auto extra = must(Trigger::create());
    expect_error(set.attach(extra), Errc::limit_reached, {"1024"});
    CHECK(tags_of(set).empty());
    for (const int index : {0, 63, 64, 1023}) {
        must(must(self.publisher<int>(std::to_string(index))).publish(1));
    }
    Tags firsts;
    for (int turn = 0; turn < 4; ++turn) firsts.insert(must(set.wait(0ms)).begin()->tag);
    CHECK(firsts == Tags{0, 63, 64, 1023});
    all.erase(all.begin());
    must(set.attach(extra));
    CHECK(tags_of(set) == Tags{63, 64, 1023});
}

TEST_CASE("no wake-up is lost between processes, whoever sleeps where") {
    const TestDomain domain;
    const int rounds = slow ? 2000 : 20'000;
    const auto play = [&](const char* from, const char* to, bool serves) {
        const auto self = domain.join();
        auto in = self.subscriber<int>(from, keep_latest(1)).value();
        auto out = self.publisher<int>(to).value();
        auto set = self.wait_set().value();
        set.attach(in).value();
        out.wait_for_subscribers(patience).value();
        for (int round = 0; round < rounds; ++round) {
            if (serves) out.publish(round).value();
            if (round % 7 != 0) set.wait(patience).value();
            verify(*in.take(round % 7 != 0 ? 0s : patience).value() == round);
            if (!serves) out.publish(round).value();
        }
    };
    Child left([&] { play("a", "b", true); });
    Child right([&] { play("b", "a", false); });
    CHECK(left.succeeds());
    CHECK(right.succeeds());
}

TEST_CASE("a trigger fired by a signal handler wakes the wait that it interrupts") {
    const TestDomain domain;
    const Steps steps;
    Child sleeper([&] {
        static const Trigger stop = Trigger::create().value();
        auto set = domain.join().wait_set().value();
        set.attach(stop).value();
        std::signal(SIGTERM, [](int) { stop.fire(); });
        steps.reach(1);
        verify(set.wait().value().contains(stop));
    });
    REQUIRE(eventually([&] { return steps.has_reached(1) && is_asleep(sleeper.pid()); }));
    kill(sleeper.pid(), SIGTERM);
    CHECK(sleeper.succeeds());
}

TEST_CASE("a trigger may be destroyed as soon as it is seen to have fired") {
    const TestDomain domain;
    auto set = must(domain.join().wait_set());
    for (int round = 0; round < 300; ++round) {
        std::optional done = must(Trigger::create());
        must(set.attach(*done));
        std::thread worker([trigger = &*done] { trigger->fire(); });
        REQUIRE(must(set.wait()).contains(*done));
        done.reset();
        worker.join();
    }
}

TEST_CASE("a timer is never early, and counts the periods that were missed") {
    const TestDomain domain;
    auto set = must(domain.join().wait_set());
    const auto start = std::chrono::steady_clock::now();
    auto timer = must(Timer::every(2ms));
    const auto made = std::chrono::steady_clock::now();
    auto never = must(Timer::every(forever));
    must(set.attach(never, 0));
    must(set.attach(timer, 1));
    for (std::uint64_t round = 1; round <= 5; ++round) {
        REQUIRE(tags_of(set, forever) == Tags{1});
        CHECK(timer.periods() >= round);
        CHECK(std::chrono::steady_clock::now() - start >= timer.periods() * 2ms);
    }
    eventually([&] { return std::chrono::steady_clock::now() - made >= 40ms + detail::clock_lag; });
    REQUIRE(tags_of(set, forever) == Tags{1});
    CHECK(timer.periods() >= 20);
    expect_error(Timer::every(0ms), Errc::invalid_argument);
}

TEST_CASE("on_arrival reports a source once for what has come, taken or not") {
    const TestDomain domain;
    const auto self = domain.join();
    auto set = must(self.wait_set());
    auto in = must(self.subscriber<int>("t", keep_latest(1)));
    auto out = must(self.publisher<int>("t"));
    auto server = must(self.server<int, int>("s"));
    auto pending = must(must(self.client<int, int>("s")).send(1));
    const auto request = must(server.take());
    must(set.attach(in, 1, Report::on_arrival));
    must(set.attach(pending, 2, Report::on_arrival));
    for (int round = 0; round < 3; ++round) {
        publish_range(out, 0, 2);
        must(server.respond(request, round, Then::more));
        CHECK(tags_of(set) == Tags{1, 2});
        CHECK(tags_of(set).empty());
    }
}

TEST_CASE("a refusal makes a source ready until it has been taken once") {
    const TestDomain domain;
    const auto self = domain.join();
    auto set = must(self.wait_set());
    auto in = must(self.subscriber<int>("t", lossless(1)));
    must(set.attach(in));
    CHECK(tags_of(set).empty());
    const auto others =
        std::pair(must(self.publisher<float>("t")), must(self.publisher<float>("t")));
    for (int refusal = 0; refusal < 2; ++refusal) {
        CHECK(tags_of(set).size() == 1);
        expect_error(in.take(), Errc::type_mismatch);
    }
    CHECK(tags_of(set).empty());
}

TEST_CASE("a source is in one wait set of its own domain, and either may end first") {
    const TestDomain domain;
    const TestDomain elsewhere;
    const auto self = domain.join();
    std::optional first = must(self.wait_set());
    auto second = must(domain.join().wait_set());
    auto in = must(self.subscriber<int>("t", lossless(1)));
    auto trigger = must(Trigger::create());
    must(first->attach(in));
    must(first->attach(trigger));
    expect_error(first->attach(in), Errc::invalid_argument, {"attached already"});
    expect_error(second.attach(in), Errc::invalid_argument, {"attached already"});
    expect_error(in.descriptor(), Errc::invalid_argument, {"attached already"});
    expect_error(must(elsewhere.join().wait_set()).attach(in), Errc::invalid_argument, {"domain"});
    second.detach(in);
    first.reset();
    trigger.fire();

    must(second.attach(in, 1));
    must(second.attach(trigger, 2));
    must(must(self.publisher<int>("t")).publish(1));
    CHECK(tags_of(second) == Tags{1, 2});
    second.detach(in);
    CHECK(tags_of(second).empty());
    CHECK(Child([&] {
              verify_error(second.wait(), Errc::forked);
              trigger.fire();
          }).succeeds());
    CHECK(tags_of(second).empty());
}

TEST_CASE("a subscriber's descriptor is readable until take finds nothing") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(4)));
    auto out = must(self.publisher<int>("t"));
    must(out.publish(0));
    const int descriptor = must(in.descriptor());
    CHECK(must(in.descriptor()) == descriptor);
    for (int round = 0; round < 200; ++round) {
        REQUIRE(is_readable(descriptor, patience));
        REQUIRE(*must(in.take()) == round);
        REQUIRE(is_readable(descriptor));
        expect_error(in.take(), Errc::empty);
        REQUIRE_FALSE(is_readable(descriptor));
        must(out.publish(round + 1));
    }
}

TEST_CASE("a wait set's descriptor follows timers and triggers, and wait still sleeps") {
    const TestDomain domain;
    auto set = must(domain.join().wait_set());
    const int descriptor = must(set.descriptor());
    auto trigger = must(Trigger::create());
    must(set.attach(trigger, 1));
    CHECK_FALSE(is_readable(descriptor));
    std::thread other([&, waiter = gettid()] {
        eventually([&] { return is_asleep(waiter); });
        trigger.fire();
    });
    CHECK(tags_of(set, forever) == Tags{1});
    other.join();
    CHECK(tags_of(set).empty());
    CHECK_FALSE(is_readable(descriptor));

    auto timer = must(Timer::every(3ms));
    must(set.attach(timer, 2));
    for (int round = 0; round < 5; ++round) {
        REQUIRE(is_readable(descriptor, patience));
        REQUIRE(tags_of(set) == Tags{2});
        while (!tags_of(set).empty()) continue;
    }
}

TEST_CASE("a descriptor works between containers that share only /dev/shm") {
    constexpr int apart = CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWNS;
    SKIP_UNLESS_CONTAINERS(apart);
    const TestDomain domain;
    Child receiver = container(apart, [&] {
        auto in = domain.join().subscriber<int>("t", lossless(1)).value();
        verify(is_readable(in.descriptor().value(), patience) && *in.take().value() == 1);
    });
    Child sender = container(apart, [&] {
        auto out = domain.join().publisher<int>("t").value();
        out.wait_for_subscribers(patience).value();
        out.publish(1).value();
    });
    CHECK(receiver.succeeds());
    CHECK(sender.succeeds());
}

}  // namespace floe::test
