#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "support/allocations.hpp"
#include "support/domain.hpp"
#include "support/locks.hpp"
#include "support/seccomp.hpp"

namespace floe::test {
namespace {

/// One turn of everything that steady state is made of, failures included.
class Traffic {
public:
    explicit Traffic(const TestDomain& domain)
        : sender_(domain.join()),
          receiver_(domain.join()),
          fixed_(sender_.publisher<int>("fixed", with_history(2)).value()),
          slices_(sender_.publisher<char[], int>("slices").value()),
          strict_(receiver_.subscriber<int>("fixed", lossless(4), {0, 2}).value()),
          stalled_(receiver_.subscriber<int>("fixed", keep_latest(100)).value()),
          reader_(receiver_.subscriber<char[], int>("slices", keep_latest(2)).value()) {}

    void run(int turns) {
        for (int turn = 0; turn < turns; ++turn) {
            fixed_.publish(turn).value();
            fixed_.loan().value();
            held_ = strict_.take(1s).value();
            verify(*held_ == turn);
            verify_error(strict_.take(), Errc::empty);

            const std::size_t size = std::size_t{1} << turn % 21;
            slices_.publish_with(size, [](auto& loan) { loan[0] = 1; }).value();
            verify_error(slices_.loan(SIZE_MAX), Errc::too_large);
            verify(reader_.drain([&](const auto& one) { verify(one.size() == size); }).value() ==
                   1);
            verify(stalled_.lost() + stalled_.unread() == ++published_);
        }
    }

private:
    Participant sender_;
    Participant receiver_;
    Publisher<int> fixed_;
    Publisher<char[], int> slices_;
    Subscriber<int> strict_;
    Subscriber<int> stalled_;
    Subscriber<char[], int> reader_;
    Sample<int> held_;
    std::uint64_t published_ = 0;
};

constexpr int warm_up = 5000;

/// From now on any system call of this thread, but the one that ends the process, kills it.
void forbid_system_calls() {
    sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    filter_system_calls(rules);
}

}  // namespace

TEST_CASE("steady state allocates nothing") {
    SKIP_UNLESS(can_count_allocations, "a sanitizer has its own allocator");
    const TestDomain domain;
    const std::size_t at_start = allocations();
    Traffic traffic(domain);
    traffic.run(warm_up);
    const std::size_t when_warm = allocations();
    traffic.run(50'000);
    CHECK(allocations() == when_warm);
    CHECK(when_warm > at_start);
}

TEST_CASE("steady state takes no lock, with slices of mixed sizes too") {
    const TestDomain domain;
    const std::size_t at_start = locks_taken();
    Traffic traffic(domain);
    traffic.run(warm_up);
    const std::size_t when_warm = locks_taken();
    traffic.run(warm_up);
    CHECK(locks_taken() == when_warm);
    CHECK(when_warm > at_start);
}

TEST_CASE("steady state makes no system call") {
    SKIP_UNLESS(!sanitized, "a sanitizer makes system calls of its own");
    SKIP_IF_EMULATED();
    const TestDomain domain;
    const bool cheat = GENERATE(false, true);
    Child child([&] {
        Traffic traffic(domain);
        traffic.run(warm_up);
        forbid_system_calls();
        traffic.run(50'000);
        if (cheat) getppid();
        _exit(0);
    });
    const int status = child.wait();
    CHECK((cheat ? WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS : status == 0));
    domain.tidy();
}

}  // namespace floe::test
