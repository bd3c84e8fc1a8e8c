#include <future>
#include <thread>

#include "support/allocations.hpp"
#include "support/domain.hpp"

namespace floe::test {
namespace {

/// Answers each number with its double, until it is killed.
Child doubler(const TestDomain& domain) {
    return Child([&] {
        auto server = domain.join("doubler").server<int, int>("s").value();
        for (;;) {
            const auto request = server.take(forever).value();
            if (const auto sent = server.respond(request, 2 * *request); !sent) {
                verify_error(sent, Errc::peer_gone);
            }
        }
    });
}

}  // namespace

TEST_CASE("many clients call one server, and each gets only its own responses") {
    const TestDomain domain;
    const auto keeper = domain.join();
    std::vector<Child> clients;
    clients.reserve(6);
    for (int id = 0; id < 6; ++id) {
        clients.emplace_back([&] {
            auto client = domain.join().client<int, int>("s").value();
            client.wait_for_server(patience).value();
            for (int value = id * 1000; value < id * 1000 + 500; ++value) {
                verify(*client.call(value, patience).value() == 2 * value);
            }
        });
    }
    const Child server = doubler(domain);
    for (Child& client : clients) CHECK(client.succeeds());
}

TEST_CASE("requests in flight are answered in any order, some of them several times") {
    const TestDomain domain;
    const auto self = domain.join();
    auto server = must(self.server<Large, Large>("s"));
    auto client = must(self.client<Large, Large>("s"));
    auto first = must(client.send(1));
    auto second = must(client.send(2));
    std::optional dropped = must(client.send(3));
    const Call one = must(server.take()).header();
    const auto two = must(server.take());
    const auto three = must(server.take());
    expect_error(first.take(), Errc::empty);
    expect_error(first.take(1ms), Errc::timed_out, {"'s'", "1 ms"});

    must(server.respond(three, 30, Then::more));
    must(server.respond(two, 20, Then::more));
    must(server.respond(one, 10));
    must(server.respond(two, 21));
    CHECK(*must(first.take()) == 10);
    dropped.reset();
    auto successor = must(client.send(4));
    must(server.respond(three, 31));
    expect_error(successor.take(), Errc::empty);
    expect_error(first.take(patience), Errc::finished);
    CHECK(*must(second.take()) == 20);
    CHECK(must(second.take()).header().last == 1);
    expect_error(second.take(), Errc::finished);
    CHECK(chunks_used(self) == 3);  // Two requests held, and one unread.
}

TEST_CASE("a finished request holds no response that came after its last") {
    const TestDomain domain;
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s"));
    auto client = must(self.client<int, int>("s"));
    auto answered = must(client.send(1));
    auto other = must(client.send(2));
    const Call call = must(server.take()).header();
    must(server.take());

    must(server.respond(call, 10));
    must(server.respond(call, 11));
    expect_error(other.take(), Errc::empty);  // Sets both aside.
    CHECK(*must(answered.take()) == 10);
    must(server.respond(call, 12));
    expect_error(other.take(), Errc::empty);
    CHECK(chunks_used(self) == 0);
}

TEST_CASE("requests end on other threads while their client sends more, and after it has closed") {
    const TestDomain domain;
    const auto self = domain.join();
    const Child server = doubler(domain);
    ClientOptions options;
    options.max_in_flight = 3;
    std::optional client = must(self.client<int, int>("s", options));
    must(client->wait_for_server(patience));

    // Every fourth is dropped unanswered. They poll, since only one of them may sleep.
    const auto finish = [](Pending<int> pending, int value) {
        while (value % 4 != 0) {
            const auto response = pending.take();
            if (response) return **response == 2 * value;
            if (response.error().code() != Errc::empty) return false;
            std::this_thread::yield();
        }
        return true;
    };
    std::vector<std::future<bool>> outcomes;
    for (int value = 0; value < 200;) {
        if (auto pending = client->send(value)) {
            outcomes.push_back(std::async(std::launch::async, finish, std::move(*pending), value));
            ++value;
        } else {
            verify_error(pending, Errc::limit_reached);
            std::this_thread::yield();
        }
    }
    client.reset();
    for (auto& outcome : outcomes) CHECK(outcome.get());
}

TEST_CASE("slices go both ways without a copy, each through its sender's segment") {
    Config config;
    config.segments = {{"up", "", "", Commit::eager, {{1024, 2}}},
                       {"down", "", "", Commit::eager, {{1024, 2}}}};
    const TestDomain domain(config);
    const auto self = domain.join();
    ServerOptions serving;
    serving.segment = "down";
    ClientOptions calling;
    calling.segment = "up";
    auto server = must(self.server<char[], double[]>("s", serving));
    auto client = must(self.client<char[], double[]>("s", calling));

    auto question = must(client.loan(100));
    question.shrink(7);
    const char* asked_at = question.data();
    auto pending = must(client.send(std::move(question)));
    const auto request = must(server.take());
    CHECK((request.data() == asked_at && request.size() == 7));
    CHECK(must(self.snapshot()).segments[0].pools[0].used == 1U);
    CHECK(must(self.snapshot()).segments[1].pools[0].used == 0U);

    expect_error(server.loan(request, 129), Errc::too_large, {"'down'", "1032"});
    auto answer = must(server.loan(request, 128));
    const double* answered_at = answer.data();
    must(server.respond(std::move(answer)));
    const auto response = must(pending.take());
    CHECK((response.data() == answered_at && response.size() == 128));
    CHECK(must(self.snapshot()).segments[1].pools[0].used == 1U);
}

TEST_CASE("with no server, or a dead one, a client gets peer_gone, and a restart takes over") {
    const QuietDomain domain(pools({{64, 8}}));
    const auto self = domain.join();
    auto client = must(self.client<int, int>("s"));
    auto loan = must(client.loan());
    *loan = 4;
    expect_error(client.send(std::move(loan)), Errc::peer_gone, {"'s'", "no server"});
    expect_error(client.wait_for_server(1ms), Errc::timed_out, {"'s'"});

    for (const bool has_answered : {false, true}) {
        Child server = doubler(domain);
        must(client.wait_for_server(patience));
        expect_error(self.server<int, int>("s"), Errc::name_taken, {"'doubler'"});
        if (has_answered) CHECK(*must(client.call(1, patience)) == 2);
        server.stop();
        auto pending = must(client.send(1));
        server.kill();
        expect_error(pending.take(forever), Errc::peer_gone, {"'s'", "again"});
        expect_error(client.call(1, forever), Errc::peer_gone);
    }

    Child doomed = doubler(domain);
    must(client.wait_for_server(patience));
    doomed.kill();
    auto successor = must(self.server<int, int>("s"));
    // NOLINTNEXTLINE(bugprone-use-after-move): a failed send leaves the loan.
    auto pending = must(client.send(std::move(loan)));
    const auto request = must(successor.take());
    must(successor.respond(request, *request + 1));
    CHECK(*must(pending.take()) == 5);
}

TEST_CASE("a closing server wakes a waiting client, after the responses that it did send") {
    const TestDomain domain;
    const auto self = domain.join();
    const bool answers = GENERATE(false, true);
    std::optional server = must(self.server<int, int>("s"));
    auto pending = must(must(self.client<int, int>("s")).send(1));
    auto set = must(self.wait_set());
    must(set.attach(pending));
    if (answers) {
        must(server->respond(must(server->take()), 1, Then::more));
        must(set.wait());
        CHECK(*must(pending.take()) == 1);
    }
    std::thread closer([&, waiter = gettid()] {
        eventually([&] { return is_asleep(waiter); });
        server.reset();
    });
    CHECK(must(set.wait()).contains(pending));
    closer.join();
    expect_error(pending.take(), Errc::peer_gone);
}

TEST_CASE("a slow or dead client holds up neither the server nor other clients") {
    const TestDomain domain(pools({{128, 8}}));
    const auto self = domain.join();
    ServerOptions serving;
    serving.queue = 2;
    auto server = must(self.server<Large, Large>("s", serving));
    Child laggard([&] {
        ClientOptions options;
        options.queue = 2;
        const auto pending =
            domain.join().client<Large, Large>("s", options).value().send(1).value();
        sleep_until_killed();
    });
    const Call stuck = must(server.take(patience)).header();
    must(server.respond(stuck, 1, Then::more));
    must(server.respond(stuck, 2, Then::more));
    auto loan = must(server.loan(stuck));
    expect_error(server.respond(std::move(loan)), Errc::limit_reached, {"2 responses", "queue"});

    ClientOptions calling;
    calling.max_block = 1ms;
    calling.max_in_flight = 3;
    auto client = must(self.client<Large, Large>("s", calling));
    {
        const auto queued = std::pair(must(client.send(0)), must(client.send(0)));
        expect_error(client.send(0), Errc::timed_out, {"2 requests", "max_block"});
        must(server.take());
        const auto third = must(client.send(0));
        expect_error(client.send(0), Errc::limit_reached, {"max_in_flight"});
        must(server.take());
        must(server.take());
    }
    for (int value = 0; value < 100; ++value) {
        auto pending = must(client.send(value));
        must(server.respond(must(server.take()), value));
        REQUIRE(*must(pending.take()) == value);
    }

    laggard.kill();
    REQUIRE(eventually([&] { return must(self.find("s")).size() == 2; }));
    expect_error(server.take(), Errc::empty);
    // NOLINTNEXTLINE(bugprone-use-after-move): a failed response leaves the loan.
    expect_error(server.respond(std::move(loan)), Errc::peer_gone);
    expect_error(server.loan(stuck), Errc::peer_gone);
    loan = {};
    CHECK(count_loanable(self, 128) == 8);
}

TEST_CASE("a client that never takes its responses clogs nothing, over many servers") {
    Config config = pools({{64, 8}});
    config.limits.publishers = 4;
    const TestDomain domain(config);
    const auto self = domain.join();
    ClientOptions options;
    options.queue = 1;
    auto client = must(self.client<int, int>("s", options));
    for (int life = 0; life < 20; ++life) {
        auto server = must(self.server<int, int>("s"));
        for (int call = 0; call < 5; ++call) {
            must(client.send(call));
            must(server.respond(must(server.take()), call));
        }
    }
}

TEST_CASE("clients that come and go leave no entry behind, answered or not") {
    Config config = pools({{64, 8}});
    config.limits.publishers = 2;
    config.limits.subscribers = 2;
    const TestDomain domain(config);
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s"));
    for (int life = 0; life < 50; ++life) {
        std::optional pending = must(must(self.client<int, int>("s")).send(life));
        if (life % 2 == 0) pending.reset();
        const auto request = must(server.take());
        CHECK(server.respond(request, *request).has_value() == pending.has_value());
        if (pending) CHECK(*must(pending->take()) == life);
        pending.reset();
        expect_error(server.take(), Errc::empty);
    }
}

TEST_CASE("a client of other types is refused in either start order, and keeps no server out") {
    const TestDomain domain;
    const auto self = domain.join("mapper");
    auto early = must(self.client<int, float>("s"));
    const auto topic = must(self.publisher<char>("s"));
    const auto server = must(self.server<int, int>("s"));
    expect_error(early.send(1), Errc::type_mismatch, {"mapper", ") for int", ") for float"});
    expect_error(self.client<float, int>("s"), Errc::type_mismatch, {"float"});
    expect_error(self.client<int, int>(""), Errc::bad_name);
    expect_error(self.server<int, int>("u", {0, 1, 1, ""}), Errc::invalid_argument, {"queue"});
}

TEST_CASE("waits, callbacks, calls, events, timers and descriptors allocate nothing once warm") {
    SKIP_UNLESS(can_count_allocations, "a sanitizer has its own allocator");
    const TestDomain domain;
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s"));
    auto client = must(self.client<int, int>("s"));
    auto lonely = must(self.client<int, int>("nobody"));
    auto notifier = must(self.notifier("e"));
    auto events = must(self.event_subscriber("e"));
    auto out = must(self.publisher<FixedString<8>>("t"));
    auto latest = must(self.latest<FixedString<8>>("t"));
    auto watched = must(self.subscriber<FixedString<8>>("t", keep_latest(1), {0, 8, 1us}));
    auto discovery = must(self.discovery("none"));
    auto trigger = must(Trigger::create());
    auto timer = must(Timer::every(1ms));
    auto set = must(self.wait_set());
    auto listener = must(self.listener());
    must(watched.descriptor());
    must(listener.attach(server, [&] { server.respond(server.take().value(), 1).value(); }));
    must(listener.attach(timer, [] {}));
    must(set.attach(events));
    must(set.attach(discovery));
    must(set.attach(trigger));
    const auto run = [&](int turns) {
        for (; turns > 0; --turns) {
            auto pending = client.send(1).value();
            set.attach(pending).value();
            notifier.notify();
            trigger.fire();
            while (!set.wait().value().contains(pending)) static_cast<void>(events.take());
            static_cast<void>(events.take());
            pending.take().value();
            client.call(1, patience).value();
            verify_error(lonely.call(1, patience), Errc::peer_gone);
            out.publish("abc").value();
            verify(latest.get().value() == "abc" && watched.take() && !watched.take());
            verify(self.health().has_value());
        }
    };
    run(1000);
    const std::size_t when_warm = allocations();
    run(2000);
    CHECK(allocations() == when_warm);
}

}  // namespace floe::test
