#pragma once

// The two pinned processes of a measurement, and the parent that bounds their every wait.

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <new>
#include <string>

#include "fail.hpp"
#include "settings.hpp"

namespace bench {

/// The leader sends first and holds the clock.
enum class Side { leader, follower };

inline const char* name_of(Side side) {
    return side == Side::leader ? "leader" : "follower";
}

/// Memory that the processes forked afterwards share. It lasts as long as they do.
inline void* share_across_fork(std::size_t bytes) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail_call("mmap");
    return memory;
}

template <class T>
T& make_shared_across_fork() {
    return *::new (share_across_fork(sizeof(T))) T();
}

class Pair {
public:
    /// Returns twice: in the leader and in the follower. The calling process stays behind as the
    /// watchdog, so that the measured loops need no deadline, and exits when they have.
    explicit Pair(const Settings& settings) {
        pthread_barrierattr_t shared;
        pthread_barrierattr_init(&shared);
        pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
        pthread_barrier_init(&barrier_, &shared, 2);
        pthread_barrierattr_destroy(&shared);

        const pid_t leader = fork_pinned(settings.leader_cpu);
        if (leader == 0) return;
        side_ = Side::follower;
        const pid_t follower = fork_pinned(settings.follower_cpu);
        if (follower == 0) return;
        watch(leader, follower, settings);
    }

    Side side() const { return side_; }
    bool leads() const { return side_ == Side::leader; }

    /// Sleeps until the other process has called it too.
    void meet() { pthread_barrier_wait(&barrier_); }

    /// Both call it, and get the sum of their values.
    double sum(double own) {
        values_[leads() ? 0 : 1] = own;
        meet();
        const double total = values_[0] + values_[1];
        meet();
        return total;
    }

private:
    static pid_t fork_pinned(std::uint32_t cpu) {
        const pid_t parent = getpid();
        const pid_t child = fork();
        if (child < 0) fail_call("fork");
        if (child > 0) return child;

        // However the watchdog ends, no spinning child outlives it.
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) fail_call("prctl");
        if (getppid() != parent) std::_Exit(EXIT_FAILURE);
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        CPU_SET(cpu, &cpus);
        if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) fail_call("sched_setaffinity");
        return 0;
    }

    [[noreturn]] static void watch(pid_t leader, pid_t follower, const Settings& settings) {
        // Without SA_RESTART, so that the alarm interrupts `wait`.
        struct sigaction interrupt = {};
        interrupt.sa_handler = [](int) {};
        sigaction(SIGALRM, &interrupt, nullptr);
        alarm(static_cast<unsigned>(settings.limit.count()));

        for (int running = 2; running > 0; --running) {
            int status = 0;
            const pid_t ended = wait(&status);
            if (ended < 0) fail("hung for " + std::to_string(settings.limit.count()) + " s");
            if (ended != leader && ended != follower) fail("a child process ended early");
            const std::string who = name_of(ended == leader ? Side::leader : Side::follower);
            if (WIFSIGNALED(status)) fail("the " + who + " died: " + strsignal(WTERMSIG(status)));
            if (WEXITSTATUS(status) != 0) fail("the " + who + " failed");
        }
        std::_Exit(EXIT_SUCCESS);
    }

    pthread_barrier_t& barrier_ = make_shared_across_fork<pthread_barrier_t>();
    std::array<double, 2>& values_ = make_shared_across_fork<std::array<double, 2>>();
    Side side_ = Side::leader;
};

}  // namespace bench
