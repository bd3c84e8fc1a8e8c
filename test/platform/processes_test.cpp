// What real processes do: stop, die, restart, fork, start in crowds, and get signals.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <csignal>
#include <set>
#include <thread>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("a stopped process shows as unresponsive, keeps its samples, and resumes") {
    const TestDomain domain(pools({{128, 6}}, 5ms));
    const Steps steps;
    Child debugged([&] {
        auto in = domain.join("debugged").subscriber<Large>("t", keep_latest(2)).value();
        steps.reach(1);
        const auto held = in.take(patience).value();
        steps.reach(2);
        steps.await(3);
        verify(*held == 0 && take_all(in) == range(998, 1000) && in.lost() == 997);
    });
    steps.await(1);
    const auto observer = domain.join();
    auto out = must(observer.publisher<Large>("t"));
    must(out.publish(0));
    steps.await(2);
    debugged.stop();
    const auto is = [&](Liveness state) {
        return eventually([&] { return state_of(must(observer.snapshot()), "debugged") == state; });
    };
    REQUIRE(is(Liveness::unresponsive));
    publish_range(out, 1, 1000);
    CHECK(state_of(must(inspect(domain.name())), "debugged") == Liveness::unresponsive);
    debugged.resume();
    REQUIRE(is(Liveness::alive));
    steps.reach(3);
    CHECK(debugged.succeeds());
}

TEST_CASE("a blocked publisher is released when its lossless subscriber closes or is killed") {
    const QuietDomain domain(pools({{128, 6}}));
    const bool killed = GENERATE(false, true);
    const Steps steps;
    const auto keeper = domain.join();
    Child laggard([&] {
        std::optional in = domain.join().subscriber<Large>("t", lossless(1)).value();
        steps.reach(1);
        steps.await(3);
        in.reset();
    });
    steps.await(1);
    Child blocked([&] {
        auto out = domain.join().publisher<Large>("t", blocking_for(forever)).value();
        out.publish(0).value();
        steps.reach(2);
        out.publish(1).value();
    });
    REQUIRE(eventually([&] { return steps.has_reached(2) && is_asleep(blocked.pid()); }));
    if (killed) laggard.kill();
    steps.reach(3);
    CHECK(blocked.succeeds());
    if (!killed) CHECK(laggard.succeeds());
}

TEST_CASE("a publisher that may not wait is held back by no number of dead subscribers") {
    const QuietDomain domain(pools({{128, 6}}));
    auto out = must(domain.join().publisher<Large>("t", blocking_for(0ms)));
    const auto subscribe = [&] {
        const auto in = domain.join().subscriber<Large>("t", lossless(1)).value();
        sleep_until_killed();
    };
    {
        const Child doomed[] = {Child(subscribe), Child(subscribe), Child(subscribe)};
        REQUIRE(eventually([&] { return out.subscriber_count() == std::size(doomed); }));
        must(out.publish(0));
    }
    must(out.publish(1));
}

TEST_CASE("a subscriber restarted 1,000 times with samples queued and held fails no loan") {
    SKIP_UNLESS(!emulated, "qemu-user forks too slowly");
    const QuietDomain domain(pools({{128, 8}}));
    auto out = must(domain.join().publisher<Large>("t"));
    for (int life = 0; life < 1000; ++life) {
        const Steps steps;
        const Child doomed([&] {
            auto in = domain.join().subscriber<Large>("t", {life % 2 == 0, 5}).value();
            steps.reach(1);
            const auto held = std::pair(in.take(patience).value(), in.take(patience).value());
            steps.reach(2);
            sleep_until_killed();
        });
        steps.await(1);
        publish_range(out, 0, 5);
        steps.await(2);
    }
    CHECK(count_loanable(domain.join(), 128) == 8);
}

TEST_CASE("a stalled keep_latest subscriber fails no loan, on its own topic or another") {
    const TestDomain domain(pools({{128, 8}}));
    const auto participant = domain.join();
    auto stalled = must(participant.subscriber<Large>("t", keep_latest(1024)));
    auto own = must(participant.publisher<Large>("t"));
    auto other = must(participant.publisher<Large>("other"));
    auto strict = must(participant.subscriber<Large>("other", lossless(4)));
    for (int round = 0; round < 200; ++round) {
        publish_range(own, 10 * round, 10 * round + 10);
        publish_range(other, 0, 4);
        REQUIRE(take_all(strict) == range(0, 4));
    }
    const std::vector<int> left = take_all(stalled);
    CHECK(left == range(static_cast<int>(stalled.lost()), 2000));
}

TEST_CASE(
    "64 processes that join at once land in one domain, also as its last participant leaves") {
    constexpr int crowd = 64;
    const bool someone_leaves = GENERATE(false, true, true, true);
    const QuietDomain domain(pools({{128, 8}}));
    const Shared<std::atomic<int>> joined;
    const Steps steps;
    int gun[2];
    REQUIRE(pipe(gun) == 0);
    const auto await_start = [&] {
        char none = 0;
        verify(close(gun[1]) == 0 && read(gun[0], &none, 1) == 0);
    };
    std::vector<Child> children;
    children.reserve(crowd + 1);
    if (someone_leaves) {
        children.emplace_back([&] {
            const auto last = domain.join("last");
            steps.reach(1);
            await_start();
        });
        steps.await(1);
    }
    for (int index = 0; index < crowd; ++index) {
        children.emplace_back([&] {
            await_start();
            const auto self = domain.join("crowd");
            ++*joined;
            verify(eventually([&] { return *joined >= crowd; }));
            std::set<Id> ids;
            for (const auto& one : self.snapshot().value().participants) {
                if (one.name == "crowd") ids.insert(one.id);
            }
            verify(ids.size() == crowd && self.health().has_value());
            ++*joined;
            verify(eventually([&] { return *joined == 2 * crowd; }));
        });
    }
    close(gun[0]);
    close(gun[1]);
    for (Child& child : children) CHECK(child.succeeds());
}

TEST_CASE("fork, system and a child's exit leave the parent's endpoints intact") {
    const TestDomain domain(pools({{128, 8}}));
    std::optional participant = domain.join("parent");
    std::optional out = must(participant->publisher<Large>("t"));
    std::optional in = must(participant->subscriber<Large>("t", lossless(4)));
    publish_range(*out, 0, 2);
    auto held = must(in->take());
    auto loan = must(out->loan());

    Child child([&] {
        verify_error(out->loan(), Errc::forked);
        verify_error(out->publish(std::move(loan)), Errc::forked);
        verify_error(in->take(), Errc::forked);
        verify_error(in->take(patience), Errc::forked);
        verify_error(participant->publisher<Large>("u"), Errc::forked);
        held.reset();
        loan.reset();  // NOLINT(bugprone-use-after-move): a failed publish leaves the loan.
        in.reset();
        out.reset();
        participant.reset();
        domain.join("child").publisher<Large>("t").value().publish(2).value();
        if (!sanitized) std::exit(0);  // A sanitizer would call the inherited handles leaks.
    });
    CHECK(child.succeeds());
    CHECK(std::system("exit 0") == 0);

    const std::vector<int> values = take_all(*in);
    CHECK(std::multiset<int>(values.begin(), values.end()) == std::multiset<int>{1, 2});
    CHECK(count_loanable(*participant, 128) == 6);
    *loan = 3;
    must(out->publish(std::move(loan)));
    CHECK(take_all(*in) == range(3, 4));
    CHECK(*held == 0);
}

TEST_CASE("a forked child that lives on does not keep its dead parent alive") {
    SKIP_UNLESS(!emulated, "qemu-user ignores MADV_DONTFORK");
    const TestDomain domain(pools({{128, 2}}));
    const auto survivor = domain.join();
    const Steps steps;
    int leash[2];
    REQUIRE(pipe(leash) == 0);
    Child parent([&] {
        auto out = domain.join("parent").publisher<Large>("t").value();
        const auto loan = out.loan().value();
        if (fork() == 0) {
            char none = 0;
            close(leash[1]);
            steps.reach(1);
            _exit(static_cast<int>(read(leash[0], &none, 1)));
        }
        sleep_until_killed();
    });
    steps.await(1);
    parent.kill();
    CHECK(count_loanable(survivor, 128) == 2);
    close(leash[0]);
    close(leash[1]);
}

TEST_CASE("running out of descriptors is a clean error at every step") {
    const TestDomain domain;
    const bool alone = GENERATE(true, false);
    std::optional<Participant> other;
    if (!alone) other = domain.join();
    const Shared<std::atomic<int>> refusals;
    for (int spare = 0; spare < 10; ++spare) {
        Child child([&] {
            const rlimit limit{64, 64};
            verify(setrlimit(RLIMIT_NOFILE, &limit) == 0);
            const auto use = [&]() -> Result<void> {
                const auto self = Participant::join("p", domain.options);
                if (!self) return self.error();
                auto in = self->subscriber<Large>("t", lossless(1));
                if (!in) return in.error();
                auto out = self->publisher<Large>("t");
                if (!out) return out.error();
                out->publish(1).value();
                verify(*in->take().value() == 1);
                return {};
            };
            use().value();  // A sanitizer needs descriptors of its own the first time.
            std::vector<int> taken;
            for (int one = 0; (one = open("/dev/null", O_RDONLY)) >= 0;) taken.push_back(one);
            for (int i = 0; i < spare; ++i) close(taken[static_cast<std::size_t>(i)]);
            if (const auto used = use(); !used) {
                verify_error(used, Errc::limit_reached);
                verify(used.error().message().find("ulimit -n") != std::string::npos);
                ++*refusals;
            }
        });
        REQUIRE(child.succeeds());
        if (alone) REQUIRE(domain.files().empty());
    }
    CHECK(*refusals >= 2);
    CHECK(*refusals < 10);
}

TEST_CASE("a publisher whose descriptors were closed still sees a subscriber that comes later") {
    const TestDomain domain(pools({{128, 4}}));
    const Steps steps;
    Child careless([&] {
        auto out = domain.join().publisher<Large>("t", blocking_for(patience)).value();
        out.publish(-1).value();
        for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
        steps.reach(1);
        steps.await(2);
        publish_range(out, 0, 50);
        _exit(0);
    });
    steps.await(1);
    auto in = must(domain.join().subscriber<Large>("t", lossless(2)));
    steps.reach(2);
    for (int value = 0; value < 50; ++value) REQUIRE(*must(in.take(patience)) == value);
    CHECK(careless.succeeds());
}

// The signals never stop, so a wait that began again at each would never end.
TEST_CASE("signals neither shorten nor lengthen a wait") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto silent = must(participant.subscriber<Large>("silent", lossless(1)));
    const auto full = must(participant.subscriber<Large>("t", lossless(1)));
    auto out = must(participant.publisher<Large>("t", blocking_for(50ms)));
    must(out.publish(0));

    static std::atomic<int> signals;
    struct sigaction action {};
    action.sa_handler = [](int) { ++signals; };
    sigaction(SIGUSR1, &action, nullptr);
    std::atomic<bool> done{false};
    std::thread pest([&done, waiter = pthread_self()] {
        for (; !done; std::this_thread::sleep_for(200us)) pthread_kill(waiter, SIGUSR1);
    });
    const auto check_full_length = [](const auto& wait) {
        // Repeated only if the machine was too busy to send a signal in time.
        for (const int before = signals; signals - before < 3;) {
            const auto start = std::chrono::steady_clock::now();
            expect_error(wait(), Errc::timed_out);
            CHECK(std::chrono::steady_clock::now() - start >= 50ms);
        }
    };
    check_full_length([&] { return silent.take(50ms); });
    check_full_length([&] { return out.publish(1); });
    done = true;
    pest.join();
}

TEST_CASE("a child that is forked as a program's first thread starts can join and leave") {
    SKIP_UNLESS(!slow, "needs threads that start as quickly as they really do");
    const TestDomain domain([] {
        Config config = pools({{128, 4}});
        config.limits = {4, 4, 4, 4, 4};
        return config;
    }());
    for (int round = 0; round < 500; ++round) {
        REQUIRE(Child([&] {
                    const auto parent = domain.join();
                    verify(Child([&] {
                               alarm(static_cast<unsigned>(patience.count()));
                               domain.join();
                           }).succeeds());
                }).succeeds());
    }
}

}  // namespace floe::test
