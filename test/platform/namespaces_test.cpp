// Participants that share /dev/shm, but not their process ids or their clocks.

#include <sched.h>

#include <fstream>

#include "support/domain.hpp"

namespace floe::test {
namespace {

constexpr int new_time_namespace = 0x80;  // CLONE_NEWTIME, which older headers lack.

constexpr int own_pids = CLONE_NEWPID | CLONE_NEWNS;

}  // namespace

TEST_CASE("containers with equal process ids talk, and only the dead one is cleaned up") {
    SKIP_UNLESS_CONTAINERS(own_pids);
    const TestDomain domain;
    const Steps steps;
    Child left = container(own_pids, [&] {
        const auto self = domain.join("left");
        auto in = self.subscriber<int>("t", lossless(4)).value();
        steps.reach(1);
        const auto held = in.take(patience).value();
        for (const auto& one : self.snapshot().value().participants) verify(one.pid == 1);
        steps.reach(2);
        verify(eventually([&] { return !state_of(self.snapshot().value(), "right"); }));
        steps.reach(3);
        verify(*in.take(patience).value() == 2 && *held == 1);
    });
    steps.await(1);
    Child right = container(own_pids, [&] {
        auto out = domain.join("right").publisher<int>("t").value();
        out.publish(1).value();
        sleep_until_killed();
    });
    steps.await(2);
    right.kill();
    steps.await(3);
    const auto host = domain.join();
    CHECK(state_of(must(host.snapshot()), "left") == Liveness::alive);
    must(must(host.publisher<int>("t")).publish(2));
    CHECK(left.succeeds());
}

TEST_CASE("containers with equal thread ids contend for the registry, and die holding it") {
    SKIP_UNLESS_CONTAINERS(own_pids);
    const TestDomain domain;
    const auto churn = [&](int rounds, std::atomic<int>& made) {
        const auto self = domain.join();
        const std::string topic = std::to_string(self.id());
        for (; made != rounds; ++made) {
            auto in = self.subscriber<int>(topic, lossless(1)).value();
            self.publisher<int>(topic).value().publish(1).value();
            verify(*in.take().value() == 1);
        }
    };
    Child steady = container(own_pids, [&] {
        std::atomic<int> made{0};
        churn(2000, made);
    });
    for (int life = 0; life < 20; ++life) {
        const Shared<std::atomic<int>> made;
        const Child doomed = container(own_pids, [&] { churn(-1, *made); });
        REQUIRE(eventually([&] { return *made > 50; }));
    }
    CHECK(steady.succeeds());
    const auto last = domain.join();
    CHECK(eventually([&] { return must(last.snapshot()).participants.size() == 1; }));
}

TEST_CASE("the posix back end refuses a foreign PID namespace by name") {
    SKIP_UNLESS(!linux_backend(), "the linux back end spans PID namespaces");
    SKIP_UNLESS(can_enter(own_pids), "needs root, for namespaces");
    const TestDomain domain;
    const auto host = domain.join();
    CHECK(container(own_pids, [&] {
              const auto refused = Participant::join("p", domain.options);
              verify_error(refused, Errc::version_mismatch);
              verify(refused.error().message().find("PID namespace") != std::string::npos);
          }).succeeds());
}

TEST_CASE("a participant in another time namespace judges, and is judged, like any other") {
    SKIP_UNLESS(!emulated, "under qemu-user a child does not end with its parent");
    SKIP_UNLESS(can_enter(new_time_namespace), "needs root and Linux 5.6, for time namespaces");
    const TestDomain domain(pools({{64, 4}}, 5ms));
    const Steps steps;
    const auto sees = [](const Participant& self, const char* name, std::optional<Liveness> state) {
        return eventually([&] { return state_of(self.snapshot().value(), name) == state; });
    };
    Child shifted([&] {
        verify(enter_namespaces(new_time_namespace));
        verify(
            bool(std::ofstream("/proc/self/timens_offsets") << "monotonic 864000 0" << std::endl));
        const auto outside = std::chrono::steady_clock::now();
        verify(Child([&] {
                   const auto start = std::chrono::steady_clock::now();
                   verify(start - outside >= 240h);
                   const auto self = domain.join("shifted");
                   auto in = self.subscriber<int>("t", lossless(1)).value();
                   verify_error(in.take(50ms), Errc::timed_out);
                   verify(std::chrono::steady_clock::now() - start >= 50ms);
                   verify(sees(self, "host", Liveness::alive));
                   steps.reach(1);
                   verify(*in.take(patience).value() == 1);
                   steps.reach(2);
                   sleep_until_killed();
               }).succeeds());
    });
    const auto host = domain.join("host");
    steps.await(1);
    CHECK(sees(host, "shifted", Liveness::alive));
    must(must(host.publisher<int>("t")).publish(1));
    steps.await(2);
    shifted.kill();
    CHECK(sees(host, "shifted", std::nullopt));
}

}  // namespace floe::test
