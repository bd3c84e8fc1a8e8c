#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "support/domain.hpp"

namespace floe::test {
namespace {

/// The threads of this process that have the name.
std::vector<pid_t> threads_called(const std::string& wanted) {
    std::vector<pid_t> found;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::getline(std::ifstream(thread.path() / "comm"), name);
        if (name == wanted) found.push_back(std::stoi(thread.path().filename()));
    }
    return found;
}

}  // namespace

TEST_CASE("a listener runs callbacks on its own thread until all is taken") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(4)));
    auto out = must(self.publisher<int>("t", blocking_for(patience)));
    std::atomic<int> next{0};
    auto listener = must(self.listener());
    must(listener.attach(in, [&, main = gettid()] {
        verify(gettid() != main && *in.take().value() == next);
        ++next;
    }));
    publish_range(out, 0, 2000);
    CHECK(eventually([&] { return next == 2000; }));
    CHECK(threads_called("floe-listener").size() == 1);
    expect_error(listener.attach(in, nullptr), Errc::invalid_argument);
}

TEST_CASE("detaching, or destroying the source or the listener, waits for a running callback") {
    const TestDomain domain;
    const int way = GENERATE(0, 1, 2);
    std::optional listener = must(domain.join().listener());
    std::optional trigger = must(Trigger::create());
    std::atomic<int> stage{0};
    must(listener->attach(*trigger, [&, main = gettid()] {
        stage = 1;
        verify(eventually([&] { return stage == 2 && is_asleep(main); }));
        stage = 3;
    }));
    trigger->fire();
    REQUIRE(eventually([&] { return stage == 1; }));
    stage = 2;
    if (way == 0) listener->detach(*trigger);
    if (way == 1) trigger.reset();
    if (way == 2) listener.reset();
    CHECK(stage == 3);
}

TEST_CASE("a callback may detach itself, destroy its source, or destroy the listener") {
    const TestDomain domain;
    const auto self = domain.join();
    const int way = GENERATE(0, 1, 2);
    std::optional listener = must(self.listener());
    std::optional in = must(self.subscriber<int>("t", lossless(1)));
    auto last = must(Trigger::create());
    std::atomic<int> calls{0};
    must(listener->attach(*in, [&] {
        if (way == 0) listener->detach(*in);
        if (way == 1) in.reset();
        if (way == 2) listener.reset();
        ++calls;
    }));
    must(listener->attach(last, [&] { calls += 10; }));
    must(must(self.publisher<int>("t")).publish(1));
    REQUIRE(eventually([&] { return calls == 1; }));
    last.fire();
    if (way == 2) {
        CHECK(eventually([] { return threads_called("floe-listener").empty(); }));
    } else {
        CHECK(eventually([&] { return calls == 11; }));
    }
}

TEST_CASE("a callback cannot attach to a listener that is closing, or undo a detach") {
    const TestDomain domain;
    const bool closing = GENERATE(false, true);
    auto trigger = must(Trigger::create());
    std::optional listener = must(domain.join().listener());
    Listener& handle = *listener;
    std::atomic<int> stage{0};
    must(listener->attach(trigger, [&, main = gettid()] {
        stage = 1;
        verify(eventually([&] { return stage == 2 && is_asleep(main); }));
        verify(handle.attach(trigger, [&] { trigger.fire(); }).has_value() != closing);
        trigger.fire();
    }));
    trigger.fire();
    REQUIRE(eventually([&] { return stage == 1; }));
    stage = 2;
    if (closing) listener.reset();
    if (!closing) listener->detach(trigger);
    must(must(domain.join().wait_set()).attach(trigger));
}

TEST_CASE("a callback that throws is detached with a warning") {
    TestDomain domain;
    std::atomic<int> warnings{0};
    domain.options.log = [&](std::string_view text) {
        if (text.find("exception") != std::string_view::npos) ++warnings;
    };
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(1)));
    auto listener = must(self.listener());
    must(listener.attach(in, [] { throw std::runtime_error("no"); }));
    must(must(self.publisher<int>("t")).publish(1));
    REQUIRE(eventually([&] { return warnings == 1; }));
    must(must(self.wait_set()).attach(in));
}

TEST_CASE("the listener's and the heartbeat's threads get their name, CPUs and priority") {
    TestDomain domain;
    ThreadOptions thread{"mine", 0, {}};
    const auto cpu = static_cast<unsigned>(sched_getcpu());
    if (linux_backend()) thread.cpus = {cpu};
    SKIP_UNLESS(may_run_at(7), "needs the right to real-time priorities");
    thread.priority = 7;
    domain.options.thread = thread;
    const auto self = domain.join();
    const auto listener = must(self.listener(thread));
    REQUIRE(threads_called("mine").size() == 2);
    for (const pid_t id : threads_called("mine")) {
        sched_param found{};
        // musl refuses the functions of these names.
        CHECK(syscall(SYS_sched_getscheduler, id) == SCHED_FIFO);
        CHECK(syscall(SYS_sched_getparam, id, &found) == 0);
        CHECK(found.sched_priority == 7);
        cpu_set_t cpus{};
        REQUIRE(sched_getaffinity(id, sizeof cpus, &cpus) == 0);
        if (linux_backend()) CHECK((CPU_COUNT(&cpus) == 1 && CPU_ISSET(cpu, &cpus)));
    }
}

TEST_CASE("thread options that cannot be applied are refused") {
    TestDomain domain;
    const auto self = domain.join();
    expect_error(self.listener({"sixteen-letters!", 0, {}}), Errc::bad_name, {"15 bytes"});
    expect_error(self.listener({"", 1000, {}}), Errc::invalid_argument, {"1000", "99"});
    expect_error(self.listener({"", 0, {100'000}}), Errc::invalid_argument, {"cpus"});
    domain.options.thread.priority = -1;
    expect_error(Participant::join("p", domain.options), Errc::invalid_argument, {"heartbeat"});
}

TEST_CASE("a participant with no thread beats and cleans up from the application's own cycle") {
    SKIP_UNLESS(linux_backend(), "on posix a thread holds the life lock");
    const QuietDomain domain(pools({{64, 4}}));
    const auto self = domain.join("cyclic");
    auto in = must(self.subscriber<int>("t", lossless(1)));
    CHECK(threads_called("floe-heartbeat").empty());
    Child doomed([&] {
        const auto peer = domain.join();
        verify(state_of(inspect(domain.name()).value(), "cyclic") == Liveness::alive);
        const auto out = peer.publisher<int>("t").value();
        sleep_until_killed();
    });
    const auto cycle_until = [&](std::size_t publishers) {
        return eventually([&] { return self.housekeep(), in.publisher_count() == publishers; });
    };
    REQUIRE(cycle_until(1));
    doomed.kill();
    CHECK(cycle_until(0));
}

}  // namespace floe::test
