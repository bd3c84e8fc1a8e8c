#include <filesystem>
#include <fstream>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("processes meet in either start order, and the last one out removes everything") {
    const TestDomain domain;
    const Steps steps;
    const bool publisher_first = GENERATE(true, false);
    Child sender([&] {
        if (!publisher_first) steps.await(1);
        auto out = domain.join().publisher<int>("t").value();
        steps.reach(1);
        verify(eventually([&] { return out.subscriber_count() == 1; }));
        out.publish(42).value();
    });
    Child receiver([&] {
        if (publisher_first) steps.await(1);
        auto in = domain.join().subscriber<int>("t", keep_latest(1)).value();
        steps.reach(1);
        verify(*in.take(patience).value() == 42);
    });
    CHECK(sender.succeeds());
    CHECK(receiver.succeeds());
    CHECK(domain.files().empty());
}

TEST_CASE("survivors clean up after a killed participant with no call from the user") {
    const TestDomain domain;
    const Steps steps;
    const auto survivor = domain.join("survivor");
    auto out = must(survivor.publisher<Large>("down"));
    auto in = must(survivor.subscriber<Large>("up", lossless(4)));
    Child doomed([&] {
        const auto self = domain.join("doomed");
        auto down = self.subscriber<Large>("down", lossless(8)).value();
        auto up = self.publisher<Large>("up", with_history(2)).value();
        publish_range(up, 0, 2);
        const auto loan = up.loan().value();
        steps.reach(1);
        const auto held = down.take(patience).value();
        steps.reach(2);
        sleep_until_killed();
    });
    steps.await(1);
    publish_range(out, 0, 3);
    steps.await(2);
    CHECK(chunks_used(survivor) == 6);

    doomed.kill();
    REQUIRE(eventually([&] { return !state_of(must(inspect(domain.name())), "doomed"); }));
    CHECK(out.subscriber_count() == 0);
    CHECK(in.publisher_count() == 0);
    CHECK(take_all(in) == range(0, 2));
    CHECK(chunks_used(survivor) == 0);
}

TEST_CASE("a refusal that a dead peer would cause does not wait for the heartbeat") {
    Config config = pools({{64, 2}});
    const int cause = GENERATE(0, 1, 2, 3, 4);
    if (cause == 0) config.limits.participants = 2;
    if (cause == 1) config.limits.publishers = 1;
    if (cause == 2) config.limits.subscribers = 1;
    const QuietDomain domain(config);
    const Steps steps;
    const auto survivor = domain.join();
    std::optional<Publisher<int>> early;
    if (cause == 4) early = must(survivor.publisher<int>("early"));
    Child doomed([&] {
        const auto self = domain.join();
        auto out = self.publisher<float>("t").value();
        const auto in = self.subscriber<int>("u", lossless(1)).value();
        const auto loans = std::pair(out.loan().value(), out.loan().value());
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    doomed.kill();
    switch (cause) {
        case 0: CHECK(Participant::join("again", domain.options).has_value()); break;
        case 1: CHECK(survivor.publisher<int>("other").has_value()); break;
        case 2: CHECK(survivor.subscriber<int>("other", lossless(1)).has_value()); break;
        case 3: CHECK(survivor.publisher<int>("t").has_value()); break;
        default: CHECK(early->loan().has_value());
    }
}

TEST_CASE("the domain and the configuration come from the options, else the environment") {
    const TestDomain named;
    const TestDomain from_environment;
    const std::string path = std::filesystem::temp_directory_path() / (named.name() + ".toml");
    std::ofstream(path) << "[[segment]]\n[[segment.mempool]]\nsize = 256\ncount = 3\n";
    setenv("FLOE_DOMAIN", from_environment.name().c_str(), 1);
    setenv("FLOE_CONFIG", path.c_str(), 1);
    const auto chunk_size = [](const Participant& participant) {
        return participant.config().segments.at(0).pools.at(0).size;
    };

    const auto first = Participant::join("p");
    std::remove(path.c_str());
    CHECK(first.value().domain() == from_environment.name());
    CHECK(chunk_size(*first) == 256);

    ParticipantOptions options = named.options;
    options.config = pools({{512, 3}});
    const auto second = must(Participant::join("p", options));
    CHECK(second.domain() == named.name());
    CHECK(chunk_size(second) == 512);

    unsetenv("FLOE_CONFIG");
    CHECK(chunk_size(named.join()) == 512);
}

TEST_CASE("another configuration is refused with the difference and the participants named") {
    TestDomain domain(pools({{128, 4}}));
    std::optional keeper = domain.join("keeper");
    domain.options.config = pools({{128, 5}}, 70ms);
    expect_error(Participant::join("p", domain.options), Errc::config_mismatch,
                 {"heartbeat_ms", "100", "70", "'keeper' (pid " + std::to_string(getpid())});
    keeper.reset();
    CHECK(count_loanable(domain.join(), 128) == 5);
}

TEST_CASE("a join that waits for the domain never creates it") {
    const TestDomain domain(pools({{128, 4}}));
    ParticipantOptions waiting;
    waiting.domain = domain.name();
    waiting.wait_for_domain = 5ms;
    expect_error(Participant::join("p", waiting), Errc::timed_out, {domain.name(), "5 ms"});
    CHECK(domain.files().empty());

    waiting.wait_for_domain = patience;
    Child early([&] { verify(count_loanable(Participant::join("p", waiting).value(), 128) == 4); });
    REQUIRE(eventually([&] { return is_asleep(early.pid()); }));
    const auto creator = domain.join();
    CHECK(early.succeeds());
}

TEST_CASE("a publisher chooses its segment, and exhausting one leaves the other untouched") {
    Config config;
    config.segments = {{"safety", "", "", Commit::eager, {{128, 2}}},
                       {"logs", "", "", Commit::lazy, {{128, 2}}}};
    const TestDomain domain(config);
    const auto participant = domain.join();
    expect_error(participant.publisher<Large>("t"), Errc::bad_config, {"'safety', 'logs'"});
    PublisherOptions options;
    options.segment = "typo";
    expect_error(participant.publisher<Large>("t", options), Errc::bad_config, {"typo", "safety"});

    auto in = must(participant.subscriber<Large>("t", lossless(8)));
    options.segment = "logs";
    auto logs = must(participant.publisher<Large>("t", options));
    options.segment = "safety";
    auto safety = must(participant.publisher<Large>("t", options));
    publish_range(logs, 0, 2);
    expect_error(logs.loan(), Errc::pool_exhausted, {"logs"});
    publish_range(safety, 2, 4);
    CHECK(take_all(in) == range(0, 4));
}

TEST_CASE("inspect lists participants, topics and pools, and creates nothing") {
    const TestDomain domain(pools({{128, 10}, {256, 3}}));
    expect_error(inspect(domain.name()), Errc::no_such_domain, {domain.name()});
    CHECK(domain.files().empty());

    const auto participant = domain.join("radar");
    auto out = must(participant.publisher<Large>("objects"));
    auto in = must(participant.subscriber<Large>("objects", keep_latest(3)));
    publish_range(out, 0, 9);
    const auto held = must(in.take());

    const Snapshot snapshot = must(inspect(domain.name()));
    REQUIRE(snapshot.participants.size() == 1);
    CHECK(snapshot.participants[0].id == participant.id());
    CHECK(snapshot.participants[0].pid == getpid());
    CHECK(state_of(snapshot, "radar") == Liveness::alive);
    const TopicInfo& topic = snapshot.topics.at(0);
    CHECK(topic.name == "objects");
    CHECK(topic.type == sample_type<Large>());
    CHECK(topic.publishers.at(0).published == 9);
    CHECK(topic.subscribers.at(0).unread == 2);
    CHECK(topic.subscribers.at(0).held == 1);
    CHECK(snapshot.segments.at(0).pools.at(0).used == 3U);
    CHECK(snapshot.segments.at(0).pools.at(1).used == 0U);
}

}  // namespace floe::test
