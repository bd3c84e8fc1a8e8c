// A thread of high priority never waits for one of middle priority.

#include <sched.h>
#include <sys/resource.h>

#include <mutex>
#include <thread>

#include "platform/domain_locks.hpp"
#include "platform/mutex.hpp"
#include "registry/registry.hpp"
#include "support/domain.hpp"

namespace floe::test {
namespace {

#define SKIP_UNLESS_REAL_TIME()          \
    SKIP_UNLESS(!slow && may_run_at(30), \
                "needs the right to real-time priorities, and no sanitizer or emulator")

void work() {
    for (const auto end = std::chrono::steady_clock::now() + 400us;
         std::chrono::steady_clock::now() < end;) {
    }
}

/// `low` runs again and again. The high thread interrupts it, sets a middle one
/// spinning, and calls `high`. False if the middle one ever had to give up for that to return.
bool gets_past_the_middle(const std::function<void()>& low, const std::function<void()>& high) {
    verify(run_at(30));
    std::atomic<bool> done{false};
    std::thread lowest([&] {
        verify(run_at(10));
        while (!done) low();
    });
    bool gave_up = false;
    for (int round = 0; round < 200 && !gave_up; ++round) {
        std::this_thread::sleep_for(200us);  // Somewhere in `low`.
        std::atomic<bool> has_returned{false};
        std::thread middle([&] {
            verify(run_at(20));
            const auto limit = std::chrono::steady_clock::now() + 2s;
            while (!has_returned && !gave_up) gave_up = std::chrono::steady_clock::now() > limit;
        });
        high();
        has_returned = true;
        middle.join();
    }
    done = true;
    lowest.join();
    return !gave_up;
}

}  // namespace

TEST_CASE("every lock, and the wait for a callback, lends its priority to the holder") {
    SKIP_UNLESS_REAL_TIME();
    keep_to_one_core();
    const QuietDomain domain(pools({{64, 512}}));
    const auto self = domain.join();
    const int way = GENERATE(0, 1, 2, 3, 4);
    CAPTURE(way);
    auto set = must(self.wait_set());
    auto trigger = must(Trigger::create());
    auto server = must(self.server<int, int>("s"));
    auto client = must(self.client<int, int>("s"));
    auto pendings = std::pair(must(client.send(1)), must(client.send(2)));
    auto listener = must(self.listener({"", 11, {}}));
    const auto visit = [&] {
        set.attach(trigger).value();
        set.detach(trigger);
    };
    const auto create = [&] { self.notifier("e").value(); };
    const auto come_to_work = [&] {
        listener.detach(trigger);
        listener.attach(trigger, work).value();
        trigger.fire();
    };
    const std::pair<std::function<void()>, std::function<void()>> calls[] = {
        {visit, [&] { static_cast<void>(set.wait(0ms)); }},
        {[&] { trigger.fire(); }, visit},
        {create, create},
        {[&] { static_cast<void>(pendings.first.take()); },
         [&] { static_cast<void>(pendings.second.take()); }},
        {[] {}, come_to_work}};
    CHECK(gets_past_the_middle(calls[way].first, calls[way].second));
}

TEST_CASE("a joiner of low priority does not keep a high one at the door") {
    SKIP_UNLESS_REAL_TIME();
    keep_to_one_core();
    const QuietDomain domain(pools({{64, 16}}));
    const auto member = domain.join();
    const auto pass_the_door = [&] {
        const std::shared_ptr<detail::DomainLocks> locks =
            must(detail::DomainLocks::open(detail::registry_name(domain.name()), nullptr));
        return [locks] {
            verify(locks->take_join_lock(detail::never) != detail::Admission::none);
            work();
            locks->release_join_lock();
        };
    };
    CHECK(gets_past_the_middle(pass_the_door(), pass_the_door()));
}

TEST_CASE("a thread that detaches may hold a mutex that the listener's next callback takes") {
    SKIP_UNLESS_REAL_TIME();
    const QuietDomain domain(pools({{64, 16}}));
    const auto self = domain.join();
    detail::InheritingMutex own;
    auto first = must(Trigger::create());
    auto next = must(Trigger::create());
    std::atomic<int> begun{0};
    std::atomic<int> ended{0};
    auto listener = must(self.listener({"", 10, {}}));
    must(listener.attach(next, [&] {
        const std::lock_guard lock(own);
        ++ended;
    }));
    for (int round = 1; round <= 50; ++round) {
        must(listener.attach(first, [&] {
            ++begun;
            std::this_thread::sleep_for(300us);  // The other thread starts to detach it meanwhile.
            next.fire();
        }));
        std::unique_lock lock(own);
        first.fire();
        while (begun < round) std::this_thread::yield();
        listener.detach(first);
        lock.unlock();
        verify(eventually([&] { return ended == round; }));
    }
}

TEST_CASE("a release returns, though the listener that it wakes preempts it and fills up again") {
    SKIP_UNLESS_REAL_TIME();
    keep_to_one_core();
    const QuietDomain domain(pools({{64, 16}}));
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(8), {0, 1}));
    auto out = must(self.publisher<int>("t"));
    publish_range(out, 0, 8);
    std::array<Sample<int>, 8> samples;
    std::atomic<std::size_t> taken{0};
    auto listener = must(self.listener({"", 20, {}}));
    must(listener.attach(in, [&] {
        samples.at(taken) = in.take().value();
        ++taken;
    }));
    const rlimit ends_a_spin{2'000'000, 2'000'000};
    REQUIRE((setrlimit(RLIMIT_RTTIME, &ends_a_spin) == 0 && run_at(10)));
    for (std::size_t released = 0; released < samples.size(); ++released) {
        REQUIRE(eventually([&] { return taken == released + 1; }));
        samples.at(released).reset();
    }
}

}  // namespace floe::test
