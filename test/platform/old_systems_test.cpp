// What old kernels, C libraries and processors do differently, imitated on this one. `tools/dev on`
// runs the tests on the real ones.

#include <linux/futex.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include <csignal>
#include <fstream>

#include "support/insides.hpp"
#include "support/locks.hpp"
#include "support/seccomp.hpp"

namespace floe::test {
namespace {

/// Makes one futex operation fail with `ENOSYS`.
void refuse_futex(unsigned operation) {
    sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args) + sizeof(std::uint64_t)),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0x7f),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, operation, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    filter_system_calls(rules);
}

/// Takes away every later system call, and the only way to time a priority-inheriting mutex by the
/// monotonic clock.
void become_linux_4_9() {
    sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        // glibc has seen this one work already, and would abort if it failed on a new thread.
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rseq, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SYS_pkey_free, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    filter_system_calls(rules);
    refuse_futex(futex_lock_pi2);
}

enum class System { this_one, glibc_2_31, linux_4_9 };

void become(System system) {
    if (system == System::glibc_2_31) make_clocklock_ignore_its_clock();
    if (system == System::linux_4_9) become_linux_4_9();
}

#define SKIP_UNLESS_OLD_SYSTEMS()               \
    SKIP_IF_EMULATED();                         \
    SKIP_UNLESS(!sanitized && !like_qnx,        \
                "a sanitizer or the imitation " \
                "of QNX has taken those calls")

/// The real-time priority at which the kernel runs a process, lent ones included, or 0.
int effective_priority(pid_t process) {
    std::ifstream stat("/proc/" + std::to_string(process) + "/stat");
    std::string field;
    for (int number = 1; number <= 18; ++number) stat >> field;
    return std::max(-1 - std::stoi(field), 0);
}

/// A domain with one subscriber, whose registry mutex a child holds until it is killed or lets go.
struct HeldRegistry {
    HeldRegistry() { steps.await(1); }
    void let_go() const { steps.reach(2); }

    QuietDomain domain{pools({{64, 4}})};
    Subscriber<int> in = domain.join().subscriber<int>("t", lossless(1)).value();
    Steps steps;
    Child holder{[this] {
        const Insides insides(domain);
        verify(holds(insides.mutex().try_lock()));
        steps.reach(1);
        steps.await(2);
        insides.mutex().unlock();
    }};
};

}  // namespace

TEST_CASE("on every system a wait for a mutex lasts until its deadline") {
    SKIP_UNLESS_OLD_SYSTEMS();
    const System system = GENERATE(System::this_one, System::glibc_2_31, System::linux_4_9);
    CAPTURE(system);
    const HeldRegistry held;
    CHECK(Child([&] {
              become(system);
              const detail::Deadline deadline = detail::deadline_after(30ms);
              verify(Insides(held.domain).mutex().lock(deadline) ==
                     detail::RobustMutex::Outcome::busy);
              verify(detail::has_passed(deadline));
          }).succeeds());
}

TEST_CASE("on every system an endpoint is made once the registry's holder lets go or dies") {
    SKIP_UNLESS_OLD_SYSTEMS();
    const System system = GENERATE(System::this_one, System::glibc_2_31, System::linux_4_9);
    const bool dies = GENERATE(false, true);
    CAPTURE(system, dies);
    HeldRegistry held;
    Child maker([&] {
        become(system);
        held.domain.join().publisher<int>("t").value().publish(7).value();
    });
    REQUIRE(eventually([&] {
        return Insides(held.domain).someone_is(detail::LockStage::at_mutex) &&
               is_asleep(maker.pid());
    }));
    if (dies) held.holder.kill();
    held.let_go();
    CHECK(maker.succeeds());
    CHECK(*must(held.in.take()) == 7);
}

TEST_CASE("on every system the registry's holder runs at the priority of its waiter") {
    SKIP_UNLESS_OLD_SYSTEMS();
    SKIP_UNLESS(may_run_at(30), "needs the right to real-time priorities");
    const System system = GENERATE(System::this_one, System::glibc_2_31, System::linux_4_9);
    CAPTURE(system);
    const HeldRegistry held;
    REQUIRE(effective_priority(held.holder.pid()) == 0);
    Child maker([&] {
        become(system);
        verify(run_at(30));
        held.domain.join().publisher<int>("t").value();
    });
    CHECK(eventually([&] { return effective_priority(held.holder.pid()) == 30; }));
    held.let_go();
    CHECK(maker.succeeds());
}

TEST_CASE("a sleeper whose futex is refused naps") {
    SKIP_UNLESS_OLD_SYSTEMS();
    SKIP_UNLESS(linux_backend(), "only the linux back end sleeps on a futex of its own");
    const QuietDomain domain(pools({{64, 4}}));
    auto in = must(domain.join().subscriber<int>("t", lossless(1)));
    refuse_futex(FUTEX_WAIT_BITSET);
    const long before = sleeps_of_this_thread();
    verify_error(in.take(100ms), Errc::timed_out);
    CHECK(sleeps_of_this_thread() > before);
}

TEST_CASE("a writer's prefaulting takes each page's first write, which faults on Armv8.0") {
    SKIP_UNLESS_OLD_SYSTEMS();
    static const auto page = static_cast<std::size_t>(getpagesize());
    static std::atomic<int> faults{0};
    const TestDomain domain;
    const auto object = must(detail::SharedObject::create("floe." + domain.name(), {}));
    detail::unlink_object(object->name());
    must(object->map(4 * page));
    REQUIRE(object->commit(0, 4 * page) == 0);
    object->data()[page] = std::byte{7};
    // As that processor's kernel does: read-only at first, and writable after a fault.
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* fault, void*) {
        ++faults;
        const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
        mprotect(reinterpret_cast<void*>(address - address % page), page, PROT_READ | PROT_WRITE);
    };
    REQUIRE(sigaction(SIGSEGV, &action, nullptr) == 0);
    REQUIRE(mprotect(object->data(), 4 * page, PROT_READ) == 0);
    object->prefault();
    CHECK(faults == 4);
    CHECK(object->data()[page] == std::byte{7});
}

TEST_CASE("a /dev/shm without ACLs names the kernel option, and leaves nothing behind") {
    SKIP_UNLESS(use_private_shm("1m") && mount("ramfs", "/dev/shm", "ramfs", 0, nullptr) == 0,
                "needs root, for a /dev/shm of its own");
    Config config = pools({{64, 4}});
    config.segments[0].writer = "0";
    config.segments[0].reader = "1";
    const TestDomain domain(config);
    expect_error(Participant::join("p", domain.options), Errc::system_error,
                 {"CONFIG_TMPFS_POSIX_ACL"});
}

}  // namespace floe::test
