// A test may not set the machine's clock. So here the wall clock jumps for this process alone, and
// a filter kills the process if it asks the kernel to time a wait by the wall clock.

#include <linux/futex.h>
#include <sys/syscall.h>

#include "support/insides.hpp"
#include "support/seccomp.hpp"

namespace {
std::atomic<bool> wall_clock_jumps{false};
}

#if !defined(FLOE_SANITIZED) && defined(__LP64__)
// Takes the place of libc's. Each reading of the wall clock is a day later or earlier.
// glibc declares such functions `noexcept`, and musl does not.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept(noexcept(::time(nullptr))) {
    static std::atomic<int> readings{0};
    const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    if (wall_clock_jumps && clock == CLOCK_REALTIME) time->tv_sec += 86400L * (++readings % 3 - 1);
    return status;
}
#endif

namespace floe::test {
namespace {

void forbid_wall_clock_waits() {
    constexpr auto operation = offsetof(seccomp_data, args) + sizeof(std::uint64_t);
    constexpr auto timeout = offsetof(seccomp_data, args) + 3 * sizeof(std::uint64_t);
    sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 0, 7),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, timeout),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 5, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, operation),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, FUTEX_CLOCK_REALTIME, 2, 0),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0x7f),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FUTEX_LOCK_PI, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    filter_system_calls(rules);
}

/// It takes glibc 2.35 and Linux 5.14.
bool can_time_mutexes_by_the_monotonic_clock() {
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 35
    int word = 0;
    return syscall(SYS_futex, &word, futex_lock_pi2, 0, nullptr) == 0;
#else
    return false;
#endif
}

template <class Wait>
void verify_full_length(Wait wait) {
    const auto start = std::chrono::steady_clock::now();
    verify_error(wait(), Errc::timed_out);
    verify(std::chrono::steady_clock::now() - start >= 20ms);
}

}  // namespace

TEST_CASE("no timeout and no verdict depends on the wall clock") {
    SKIP_UNLESS(!sanitized && sizeof(long) == 8, "needs 64 bits and no sanitizer");
    SKIP_IF_EMULATED();
    TestDomain domain(pools({{64, 4}}, 5ms));
    domain.options.registry_timeout = 20ms;
    const Steps steps;
    const auto host = domain.join("host");
    const bool mutexes_too = can_time_mutexes_by_the_monotonic_clock();
    if (!mutexes_too)
        record_note("not the registry mutex, which this system times by the wall clock");
    Child child([&] {
        wall_clock_jumps = true;
        forbid_wall_clock_waits();
        const auto self = domain.join("child");
        auto in = self.subscriber<int>("t", lossless(1)).value();
        auto out = self.publisher<int>("t", blocking_for(20ms)).value();
        verify_full_length([&] { return in.take(20ms); });
        out.publish(1).value();
        verify_full_length([&] { return out.publish(2); });
        steps.reach(1);
        steps.await(2);
        if (mutexes_too) verify_full_length([&] { return self.publisher<int>("u"); });
        verify(eventually(
            [&] { return state_of(self.snapshot().value(), "host") == Liveness::alive; }));
    });
    steps.await(1);
    const Insides insides(domain);
    REQUIRE(holds(insides.mutex().try_lock()));
    steps.reach(2);
    CHECK(child.succeeds());
    insides.mutex().unlock();

    Child cheat([] {
        forbid_wall_clock_waits();
        int word = 0;
        const timespec past{};
        syscall(SYS_futex, &word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 0, &past, 0, ~0U);
    });
    CHECK_FALSE(cheat.succeeds());
}

}  // namespace floe::test
