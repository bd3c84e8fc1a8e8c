// Where C libraries' priority-inheriting mutexes go wrong. musl's own calls fail all of these.

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <thread>

#include "platform/robust_mutex.hpp"
#include "support/domain.hpp"

namespace floe::test {
namespace {

using detail::RobustMutex;

/// Locks `mutex`, reaches step 1, and keeps it.
Child locker(RobustMutex& mutex, const Steps& steps) {
    return Child([&] {
        verify(holds(mutex.lock(detail::never)));
        steps.reach(1);
        sleep_until_killed();
    });
}

void await_its_wait(const Child& waiter) {
    REQUIRE(eventually([&] { return is_asleep(waiter.pid()); }));
}

}  // namespace

TEST_CASE("a process that had to wait for its first mutex gives it up when it dies") {
    SKIP_IF_EMULATED();
    const Shared<detail::SharedMutex> memory;
    RobustMutex mutex(*memory);
    REQUIRE((mutex.create() == 0 && holds(mutex.try_lock())));
    const Steps steps;
    Child waiter = locker(mutex, steps);
    await_its_wait(waiter);
    mutex.unlock();
    steps.await(1);
    waiter.kill();
    REQUIRE(mutex.try_lock() == RobustMutex::Outcome::owner_died);
    mutex.unlock();
}

TEST_CASE("a dead holder's mutex goes to its waiter or to a newcomer, and never to both") {
    SKIP_IF_EMULATED();
    // On one core the newcomer tries before the waiter that the kernel has woken runs.
    keep_to_one_core();
    for (int round = 0; round < 20; ++round) {
        const Shared<detail::SharedMutex> memory;
        RobustMutex mutex(*memory);
        REQUIRE(mutex.create() == 0);
        const Steps first;
        const Steps second;
        Child holder = locker(mutex, first);
        first.await(1);
        const Child waiter = locker(mutex, second);
        await_its_wait(waiter);
        const sched_param none{};
        REQUIRE(syscall(SYS_sched_setscheduler, waiter.pid(), SCHED_IDLE, &none) == 0);
        holder.kill();
        if (holds(mutex.try_lock())) {
            await_its_wait(waiter);
            REQUIRE_FALSE(second.has_reached(1));
            mutex.unlock();
        }
        second.await(1);
    }
}

TEST_CASE("a thread that has forked can end in the child, which has joined") {
    SKIP_UNLESS(!sanitized && !emulated, "needs threads as the kernel makes them");
    const TestDomain domain(pools({{64, 4}}));
    const auto parent = domain.join();
    pid_t child = 0;
    std::thread([&] {
        child = fork();
        if (child != 0) return;
        alarm(static_cast<unsigned>(patience.count()));
        std::thread([self = domain.join(), forker = pthread_self()] {
            _exit(pthread_join(forker, nullptr));
        }).detach();
    }).join();
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}

}  // namespace floe::test
