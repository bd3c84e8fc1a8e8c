// Several publishers on one topic: the order of their samples, and what stays of those that close.

#include <thread>

#include "support/domain.hpp"
#include "support/sleeper.hpp"

namespace floe::test {
namespace {

constexpr int relay_runners = 3;

/// Processes that send the numbers below `count`, each only after the one before was sent. `make`
/// gives each its way to send.
template <class Make>
std::vector<Child> relay(const TestDomain& domain, const Shared<std::atomic<int>>& next, int count,
                         Make make) {
    std::vector<Child> runners;
    runners.reserve(relay_runners);
    for (int runner = 0; runner < relay_runners; ++runner) {
        runners.emplace_back([&] {
            auto send = make(domain.join());
            for (int number = 0; (number = *next) < count; std::this_thread::yield()) {
                // In runs of uneven length, which taking turns could not mimic.
                if (number * 7 / 5 % relay_runners != runner) continue;
                send(number);
                *next = number + 1;
            }
        });
    }
    return runners;
}

Config with_limits(std::uint32_t publishers, std::uint32_t per_topic) {
    Config config = pools({{128, 64}});
    config.limits.publishers = publishers;
    config.limits.publishers_per_topic = per_topic;
    return config;
}

}  // namespace

TEMPLATE_TEST_CASE("samples come in the order in which processes published them", "", int, Large) {
    const TestDomain domain;
    const int count = slow ? 2000 : 20'000;
    const auto self = domain.join();
    auto strict = must(self.subscriber<TestType>("t", lossless(16)));
    auto lax = must(self.subscriber<TestType>("t", keep_latest(4)));
    auto latest = must(self.latest<TestType>("t"));
    const Shared<std::atomic<int>> next;
    auto runners = relay(domain, next, count, [](const Participant& runner) {
        return [out = runner.publisher<TestType>("t", blocking_for(patience)).value()](
                   int number) mutable { out.publish(number).value(); };
    });
    int last = -1;
    int state = -1;
    for (int number = 0; number < count; ++number) {
        verify(*strict.take(patience).value() == number);
        const int sent = *next - 1;
        if (sent >= 0) verify(std::max(sent, std::exchange(state, latest.get().value())) <= state);
        if (number % 5 != 0) continue;
        if (const auto sample = lax.take()) verify(std::exchange(last, **sample) < **sample);
    }
    for (Child& runner : runners) CHECK(runner.succeeds());
}

TEST_CASE("requests and events come in the order in which processes sent them") {
    const TestDomain domain;
    constexpr int count = 1000;
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s", {max_depth, 1, 1, ""}));
    auto events = must(self.event_subscriber("e"));
    const Shared<std::atomic<int>> next;
    auto runners = relay(domain, next, count, [](const Participant& runner) {
        return [client = runner.client<int, int>("s").value(),
                notifier = runner.notifier("e").value()](int number) mutable {
            client.send(number).value();
            notifier.notify(static_cast<std::uint32_t>(number));
        };
    });
    for (int number = 0; number < count; ++number) verify(*server.take(patience).value() == number);
    for (Child& runner : runners) CHECK(runner.succeeds());
    for (std::uint32_t number = 0; number < count; ++number) verify(events.take()->id == number);
}

TEST_CASE("the order holds as a sole publisher gets company and loses it, and in batches") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(64)));
    auto steady = must(self.publisher<int>("t"));
    int next = 0;
    const auto count_on = [&](std::size_t, int& value) { value = next++; };
    for (int round = 0; round < 5; ++round) {
        must(steady.publish(next++));
        auto visitor = must(self.publisher<int>("t"));
        must(steady.publish(next++));
        must(visitor.publish_batch(3, count_on));
        must(steady.publish_batch(2, count_on));
        must(visitor.publish(next++));
    }
    must(steady.publish(next++));
    std::vector<int> seen;
    while (in.take_batch(100, [&](int value) { seen.push_back(value); })) continue;
    CHECK(seen == range(0, next));
}

TEST_CASE("Latest gives the value that was published last, to an old reader and a new") {
    const TestDomain domain;
    const auto self = domain.join();
    auto old = must(self.latest<int>("t"));
    std::vector<Publisher<int>> outs;
    while (outs.size() < 3) outs.push_back(must(self.publisher<int>("t", with_history(1))));
    int value = 0;
    for (const std::size_t turn : {0U, 1U, 2U, 2U, 1U, 0U, 1U, 0U, 2U, 0U}) {
        must(outs[turn].publish(++value));
        if (value % 3 != 1) CHECK(must(old.get()) == value);
        auto fresh = must(self.latest<int>("t"));
        CHECK((must(fresh.get()) == value && must(fresh.get()) == value));
    }
    outs.clear();
    CHECK((must(old.get()) == value && must(old.get()) == value));
}

TEST_CASE("publishers that send and close lose nothing, up to publishers_per_topic of them") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", {GENERATE(false, true), 2}));
    const auto count = static_cast<int>(self.config().limits.publishers_per_topic);
    for (int value = 0; value < count; ++value) {
        auto out = must(self.publisher<int>("t"));
        publish_range(out, 2 * value, 2 * value + 2);
    }
    CHECK(take_all(in) == range(0, 2 * count));
    CHECK(in.lost() == 0);
}

TEST_CASE("past that a keep_latest subscriber loses the oldest, and counts them") {
    const TestDomain domain(with_limits(100, 8));
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", keep_latest(4)));
    for (int value = 0; value < 500; ++value) {
        must(must(self.publisher<int>("t")).publish(value));
        if (value == 5) CHECK(*must(in.take()) == 0);
    }
    CHECK(take_all(in) == range(491, 500));
    CHECK(in.lost() == 490);
}

TEST_CASE("past that a lossless subscriber is named, or waited for") {
    const TestDomain domain(with_limits(100, 8));
    const auto self = domain.join();
    auto in = must(domain.join("sluggard").subscriber<int>("t", lossless(4)));
    for (int value = 0; value < 9; ++value) must(must(self.publisher<int>("t")).publish(value));
    expect_error(self.publisher<int>("t"), Errc::limit_reached,
                 {"'t'", "sluggard", "publishers_per_topic"});
    PublisherOptions options;
    options.wait_for_backlog = 5ms;
    expect_error(self.publisher<int>("t", options), Errc::timed_out, {"sluggard"});
    options.wait_for_backlog = forever;
    const Sleeper patient([&] { return self.publisher<int>("t", options); });
    CHECK(take_all(in) == range(0, 9));
    CHECK(patient.succeeds());
}

TEST_CASE("a stopped process cannot use up the tables, on however many topics and services") {
    constexpr int names = 6;
    const TestDomain domain(with_limits(64, 16));
    const auto self = domain.join();
    const Steps steps;
    const Shared<std::atomic<int>> sent;
    Child stopped([&] {
        const auto frozen = domain.join("frozen");
        std::vector<Server<int, int>> servers;
        std::vector<Subscriber<int>> ins;
        for (int name = 0; name < names; ++name) {
            servers.push_back(frozen.server<int, int>(std::to_string(name)).value());
            ins.push_back(frozen.subscriber<int>(std::to_string(name), lossless(1)).value());
        }
        steps.reach(1);
        steps.await(2);
        for (auto& server : servers) *sent -= static_cast<int>(server.unread());
        for (auto& in : ins) *sent -= static_cast<int>(take_all(in).size());
    });
    steps.await(1);
    stopped.stop();
    const auto visit = [&](const std::string& name, bool calls) -> Result<void> {
        if (!calls) {
            auto out = self.publisher<int>(name);
            return out ? out->publish(1) : out.error();
        }
        auto client = self.client<int, int>(name);
        if (!client) return client.error();
        client->send(1).value();
        return {};
    };
    for (int round = 0; round < 200; ++round) {
        const auto outcome = visit(std::to_string(round / 2 % names), round % 2 == 0);
        if (outcome) ++*sent;
        if (round > 100) expect_error(outcome, Errc::limit_reached, {"'frozen'"});
    }
    std::vector<Publisher<int>> others;
    while (others.size() < 40) {
        others.push_back(must(self.publisher<int>("other" + std::to_string(others.size()))));
    }
    steps.reach(2);
    stopped.resume();
    CHECK((stopped.succeeds() && *sent == 0));
}

TEST_CASE(
    "a full table or pool takes the oldest of what closed publishers left, so Latest is right") {
    Config config = with_limits(GENERATE(12U, 200U), 50);
    config.segments[0].pools = {{128, GENERATE(12U, 200U)}};
    const TestDomain domain(config);
    const auto self = domain.join();
    std::vector<Latest<Large>> readers;
    readers.push_back(must(self.latest<Large>("quiet")));
    must(must(self.publisher<Large>("quiet")).publish(40));
    for (const char* topic : {"a", "b", "c"}) {
        readers.push_back(must(self.latest<Large>(topic)));
        // The oldest publisher has the last word.
        auto first = must(self.publisher<Large>(topic));
        for (int value = 0; value < 40; ++value) {
            must(must(self.publisher<Large>(topic)).publish(value));
        }
        must(first.publish(40));
    }
    for (auto& reader : readers) CHECK(must(reader.get()) == 40);
}

TEST_CASE("a full pool spares the newest value that a reader can get, whatever lies around it") {
    const TestDomain domain(pools({{128, 4}}));
    const auto self = domain.join();
    auto stale = must(self.subscriber<Large>("other", keep_latest(4)));
    const auto press_for = [&](int chunks) {
        for (const int value : {10, 11}) must(must(self.publisher<Large>("other")).publish(value));
        auto out = must(self.publisher<Large>("greedy"));
        std::vector<Loan<Large>> loans;
        for (; chunks > 0; --chunks) loans.push_back(must(out.loan()));
    };
    SECTION("an older one that is held") {
        auto in = must(self.subscriber<Large>("t", keep_latest(4)));
        auto holder = must(self.subscriber<Large>("t", keep_latest(4)));
        std::optional out = must(self.publisher<Large>("t"));
        publish_range(*out, 1, 3);
        out.reset();
        const auto held = must(holder.take());
        press_for(1);
        CHECK(take_all(in) == range(1, 3));
    }
    SECTION("a newer one that was never offered to it") {
        std::optional older = must(self.publisher<Large>("t", with_history(1)));
        std::optional newer = must(self.publisher<Large>("t", with_history(1)));
        must(older->publish(1));
        must(newer->publish(2));
        newer->withdraw();
        auto latest = must(self.latest<Large>("t"));
        older.reset();
        newer.reset();
        press_for(2);
        CHECK(must(latest.get()) == 1);
    }
    CHECK(take_all(stale) == range(11, 12));
}

}  // namespace floe::test
