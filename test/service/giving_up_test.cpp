// Callers that time out, close or die, and what their server is left with.

#include "support/domain.hpp"
#include "support/sleeper.hpp"

namespace floe::test {
namespace {

/// How many more of the domain's `publishers` can be taken.
std::size_t free_channels(const Participant& self) {
    std::vector<Result<Notifier>> taken;
    do {
        taken.push_back(self.notifier("free"));
    } while (taken.back());
    return taken.size() - 1;
}

}  // namespace

TEST_CASE("a call's timeout covers the wait for room in the server's queue") {
    const TestDomain domain;
    const auto self = domain.join();
    const auto server = must(self.server<int, int>("s", {1, 1, 1, ""}));
    ClientOptions options;
    options.max_block = forever;
    auto client = must(self.client<int, int>("s", options));
    expect_error(client.call(1, 1ms), Errc::timed_out, {"not answered"});
    auto loan = must(client.loan());
    expect_error(client.call(std::move(loan), 1ms), Errc::timed_out, {"unread"});
    CHECK(loan);  // NOLINT(bugprone-use-after-move): a failed send leaves the loan.
}

TEST_CASE("a server can tell which requests nobody waits for") {
    const QuietDomain domain(pools({{64, 32}}));
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s"));
    std::optional client = must(self.client<int, int>("s"));
    expect_error(client->call(1, 1ms), Errc::timed_out);
    std::optional first = must(client->send(2));  // In the place that the call had.
    std::optional second = must(client->send(3));
    const auto timed_out = must(server.take());
    const Call kept = must(server.take()).header();
    const auto answered = must(server.take());
    CHECK(server.is_abandoned(timed_out));
    CHECK_FALSE((server.is_abandoned(kept) || server.is_abandoned(answered)));
    must(server.respond(timed_out, 0));

    client.reset();
    must(server.respond(answered, 0));
    CHECK(*must(second->take()) == 0);
    CHECK((server.is_abandoned(answered) && !server.is_abandoned(kept)));
    first.reset();
    CHECK(server.is_abandoned(kept));
    CHECK(server.is_abandoned(Call{~0ULL, 1, 0xffff, 0}));

    Child doomed([&] { domain.join().client<int, int>("s").value().call(1, forever).value(); });
    const auto orphan = must(server.take(patience));
    CHECK_FALSE(server.is_abandoned(orphan));
    doomed.kill();
    CHECK(eventually([&] { return self.housekeep(), server.is_abandoned(orphan); }));
}

TEST_CASE("responses to abandoned requests keep no chunk and no place while their client idles") {
    const TestDomain domain(pools({{64, 8}}));
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s"));
    auto client = must(self.client<int, int>("s"));
    auto wanted = must(client.send(1));
    const Call live = must(server.take()).header();
    expect_error(client.call(2, 0s), Errc::timed_out);
    const Call abandoned = must(server.take()).header();
    for (int count = 0; count < 200; ++count) must(server.respond(abandoned, 0, Then::more));
    must(server.respond(live, 3));
    CHECK(*must(wanted.take()) == 3);
}

TEST_CASE("what clients used comes back while their server sleeps, or is stopped") {
    Config config = pools({{64, 32}}, 5ms);
    config.limits.publishers = 8;
    const TestDomain domain(config);
    const auto self = domain.join();
    const bool killed = GENERATE(false, true);
    Child serving([&] {
        auto server = domain.join().server<int, int>("s").value();
        for (;;) server.respond(server.take(forever).value(), 1).value();
    });
    const Steps steps;
    Child calling([&] {
        std::vector<Client<int, int>> clients;
        for (int count = 0; count < 4; ++count) {
            clients.push_back(domain.join().client<int, int>("s").value());
            verify(clients.back().wait_for_server(patience) && clients.back().call(1, patience));
        }
        steps.reach(1);
        steps.await(2);
    });
    steps.await(1);
    REQUIRE(eventually([&] { return is_asleep(serving.pid()); }));
    serving.stop();
    CHECK(free_channels(self) == 0);
    if (killed) calling.kill();
    steps.reach(2);
    if (!killed) CHECK(calling.succeeds());
    CHECK(free_channels(self) == 8);
    serving.resume();
    CHECK(*must(must(self.client<int, int>("s")).call(1, patience)) == 1);
}

TEST_CASE("a response on loan keeps its client's channel, until it is dropped on any thread") {
    Config config = pools({{128, 4}});
    config.limits.publishers = 2;
    const TestDomain domain(config);
    const auto self = domain.join();
    auto server = must(self.server<Large, Large>("s"));
    std::optional pending = must(must(self.client<Large, Large>("s")).send(1));
    auto loan = must(server.loan(must(server.take())));
    pending.reset();
    CHECK(free_channels(self) == 1);
    CHECK(count_loanable(self, 128) == 3);
    std::thread([&] { loan.reset(); }).join();
    CHECK(free_channels(self) == 2);
}

TEST_CASE("a new server wakes a client that waits for one beside a sleeping request") {
    const TestDomain domain;
    const auto self = domain.join();
    std::optional old = must(self.server<int, int>("s"));
    auto client = must(self.client<int, int>("s"));
    auto pending = must(client.send(1));
    const Sleeper request([&] { return pending.take(forever); });
    old.reset();
    const Sleeper waiter([&] { return client.wait_for_server(forever); });
    const auto successor = must(self.server<int, int>("s"));
    CHECK((request.error() == Errc::peer_gone && waiter.succeeds()));
}

}  // namespace floe::test
