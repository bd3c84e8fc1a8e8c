#include "support/domain.hpp"

namespace floe::test {
namespace {

using Lines = std::vector<std::string>;

std::string line_of(const EndpointInfo& endpoint) {
    return std::string(to_string(endpoint.role)) + " " + endpoint.topic;
}

std::string next_line(Discovery& discovery) {
    const Change change = must(discovery.take(patience));
    return line_of(change.endpoint) + " " + to_string(change.what);
}

}  // namespace

TEST_CASE("find lists endpoints by wildcards on service, instance and event") {
    const TestDomain domain;
    const auto self = domain.join("radar");
    const auto left = must(self.publisher<int>({"Radar", "Left", "Objects"}));
    const auto right = must(self.subscriber<float>({"Radar", "Ri/ght", "Objects"}, lossless(1)));
    const auto server = must(self.server<int, char>({"Radar", "Left", "Reset"}));
    const auto client = must(self.client<int, char>({"Radar", "Left", "Reset"}));
    const auto notifier = must(self.notifier({"Door", "Left", "Opened"}));
    const auto set = must(self.wait_set());
    const auto find = [&](const Topic& pattern) {
        Lines lines;
        for (const EndpointInfo& one : must(self.find(pattern))) lines.push_back(line_of(one));
        return lines;
    };
    CHECK(find("*").size() == 5);
    CHECK(find({"Radar", "*", "Objects"}) ==
          Lines{"publisher Radar/Left/Objects", "subscriber Radar/Ri%2Fght/Objects"});
    CHECK(find({"*", "Left", "Re*"}) ==
          Lines{"server Radar/Left/Reset", "client Radar/Left/Reset"});
    CHECK(find({"Door", "*", "*"}) == Lines{"notifier Door/Left/Opened"});
    CHECK(find("radar/*").empty());
    expect_error(self.find(""), Errc::bad_name);

    const EndpointInfo first = must(self.find()).front();
    CHECK((first.id == left.id() && first.type == sample_type<int>()));
    CHECK((first.participant.id == self.id() && first.participant.name == "radar"));
    const Snapshot snapshot = must(self.snapshot());
    CHECK(snapshot.topics.size() == 2);
    CHECK(snapshot.events.at(0).publishers.size() == 1);
    CHECK(snapshot.services.at(0).server.value().type == sample_type<int>());
    CHECK(snapshot.services.at(0).clients.at(0).type == sample_type<char>());
}

TEST_CASE("a discovery tells when an endpoint appears, stalls, recovers, leaves or dies") {
    const TestDomain domain(pools({{64, 4}}, 50ms));
    const auto self = domain.join();
    std::optional out = must(self.publisher<int>("t/own"));
    auto discovery = must(self.discovery("t/*"));
    // A busy machine can make anyone unresponsive for a moment.
    const auto await = [&](const std::string& wanted) {
        for (std::string line; (line = next_line(discovery)) != wanted;) {
            REQUIRE((line.find("unresponsive") != std::string::npos ||
                     line.find("recovered") != std::string::npos));
        }
    };
    await("publisher t/own appeared");
    const auto ignored = must(self.publisher<int>("other"));
    expect_error(discovery.take(1ms), Errc::timed_out);
    out->withdraw();
    await("publisher t/own left");
    out->offer();
    await("publisher t/own appeared");
    out.reset();
    await("publisher t/own left");

    Child peer([&] {
        const auto in = domain.join().subscriber<int>("t/peer", keep_latest(1)).value();
        sleep_until_killed();
    });
    await("subscriber t/peer appeared");
    peer.stop();
    await("subscriber t/peer unresponsive");
    peer.resume();
    await("subscriber t/peer recovered");
    peer.kill();
    await("subscriber t/peer died");
}

TEST_CASE("a newcomer does not inherit the silence of the slot that it takes") {
    const QuietDomain domain(pools({{64, 4}}, 1ms));
    const auto self = domain.join();
    std::optional stalled = domain.join("peer");
    REQUIRE(eventually([&] {
        return self.housekeep(), state_of(must(self.snapshot()), "peer") == Liveness::unresponsive;
    }));
    stalled.reset();
    const auto newcomer = domain.join("peer");
    CHECK(state_of(must(self.snapshot()), "peer") == Liveness::alive);
}

TEST_CASE("a death is told as one even if the slot has a new tenant by then") {
    const QuietDomain domain(pools({{64, 4}}));
    const auto self = domain.join();
    auto discovery = must(self.discovery());
    Child doomed([&] {
        const auto out = domain.join().publisher<int>("t").value();
        sleep_until_killed();
    });
    CHECK(next_line(discovery) == "publisher t appeared");
    doomed.kill();
    must(self.publisher<int>("t"));
    std::optional successor = must(self.publisher<int>("t"));
    CHECK(next_line(discovery) == "publisher t died");
    CHECK(next_line(discovery) == "publisher t appeared");
    successor.reset();
    CHECK(next_line(discovery) == "publisher t left");
    expect_error(discovery.take(), Errc::empty);
}

TEST_CASE("participants are found and followed, though they have no endpoint") {
    const TestDomain domain(pools({{64, 4}}, 5ms));
    const auto self = domain.join("observer");
    auto discovery = must(self.participant_discovery("node*"));
    auto endpoints = must(self.discovery());
    std::optional brief = domain.join("node 1");
    CHECK(next_line(discovery) == "participant node 1 appeared");
    const auto listed = must(self.participants());
    REQUIRE(listed.size() == 2);
    CHECK(
        (listed[0].name == "observer" && listed[1].id == brief->id() && listed[1].pid == getpid()));
    brief.reset();
    // A busy machine may make any of them seem stopped for a while.
    const auto await = [&](const std::string& line) {
        while (next_line(discovery) != line) continue;
    };
    await("participant node 1 left");

    Child node([&] {
        const auto idle = domain.join("node 2");
        sleep_until_killed();
    });
    await("participant node 2 appeared");
    node.stop();
    await("participant node 2 unresponsive");
    node.resume();
    await("participant node 2 recovered");
    node.kill();
    await("participant node 2 died");
    CHECK(must(self.participants("node*")).empty());
    expect_error(endpoints.take(), Errc::empty);
}

}  // namespace floe::test
