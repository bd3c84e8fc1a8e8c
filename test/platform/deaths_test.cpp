// A death is noticed at once. The heartbeat is so slow here that it cannot be what notices.

#include <sched.h>

#include "support/domain.hpp"

namespace floe::test {
namespace {

/// Half a heartbeat.
constexpr Timeout before_the_heartbeat = Config::max_heartbeat / 2;

void expect_death(Discovery& discovery, const std::string& name) {
    const Change change = must(discovery.take(before_the_heartbeat));
    CHECK((change.what == Happening::died && change.endpoint.topic == name));
}

#define SKIP_UNLESS_EXIT_BELL() \
    SKIP_UNLESS(linux_backend() && !emulated, "only Linux itself reports a death")

}  // namespace

TEST_CASE("survivors hear of each death without their heartbeat, though one of them is stopped") {
    SKIP_UNLESS_EXIT_BELL();
    TestDomain domain(pools({{128, 4}}, Config::max_heartbeat));
    const bool has_threads = GENERATE(true, false);
    const Steps steps;
    Child bystander([&] {
        const auto self = domain.join("bystander");
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    const auto self = domain.join();
    bystander.stop();
    auto discovery = must(self.participant_discovery("doomed*"));
    auto in = must(self.subscriber<int>("t", keep_latest(1)));
    domain.options.background_thread = has_threads;
    std::vector<Child> doomed;
    while (doomed.size() < 5) {
        doomed.emplace_back([&] {
            const auto victim = domain.join("doomed" + std::to_string(doomed.size()));
            const auto out = victim.publisher<int>("t").value();
            sleep_until_killed();
        });
        REQUIRE(must(discovery.take(patience)).what == Happening::appeared);
        must(in.wait_for_publishers(patience, doomed.size()));
    }
    while (!doomed.empty()) {
        doomed.pop_back();
        expect_death(discovery, "doomed" + std::to_string(doomed.size()));
        CHECK(in.publisher_count() == doomed.size());
    }
    bystander.kill();
    REQUIRE(eventually([&] { return must(self.participants()).size() == 1; }));
}

TEST_CASE("a death in another PID namespace is heard of without the heartbeat too") {
    SKIP_UNLESS_CONTAINERS(CLONE_NEWPID | CLONE_NEWNS);
    const TestDomain domain(pools({{128, 4}}, Config::max_heartbeat));
    const Steps steps;
    Child doomed = container(CLONE_NEWPID | CLONE_NEWNS, [&] {
        const auto victim = domain.join("doomed");
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    const auto self = domain.join();
    auto discovery = must(self.participant_discovery("doomed"));
    REQUIRE(must(discovery.take()).what == Happening::appeared);
    doomed.kill();
    expect_death(discovery, "doomed");
}

}  // namespace floe::test
