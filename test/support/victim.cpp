#include "support/victim.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace floe::test {
namespace {

#if defined(__x86_64__)
const bool known_processor = true;
using Registers = user_regs_struct;
auto program_counter(const Registers& registers) {
    return registers.rip;
}
bool is_system_call(long code) {
    return (code & 0xffff) == 0x050f;
}
bool came_from_futex(const Registers& registers) {
    return registers.orig_rax == SYS_futex;
}
#elif defined(__aarch64__)
// A load-exclusive loop never succeeds when stepped, so this needs the atomics of Armv8.1.
const bool known_processor = (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0;
using Registers = user_regs_struct;
auto program_counter(const Registers& registers) {
    return registers.pc;
}
bool is_system_call(long code) {
    return (code & 0xffffffff) == 0xd4000001;
}
bool came_from_futex(const Registers& registers) {
    return registers.regs[8] == SYS_futex;
}
#else
const bool known_processor = false;
using Registers = long;
long program_counter(const Registers& /*registers*/) {
    return 0;
}
bool is_system_call(long /*code*/) {
    return false;
}
bool came_from_futex(const Registers& /*registers*/) {
    return false;
}
#endif

Registers registers_of(pid_t pid) {
    Registers registers{};
    iovec buffer{&registers, sizeof registers};
    verify(ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &buffer) == 0);
    return registers;
}

/// Its system call ends a `skip_system_call`, and its address a `run_to`.
[[gnu::noinline]] void end_of_operation() {
    getppid();
}

/// Sets the processor's own breakpoints, which other threads do not hit. 0 clears them.
bool set_breakpoint([[maybe_unused]] pid_t pid, [[maybe_unused]] std::uintptr_t address) {
#if defined(__x86_64__)
    const auto set = [pid](std::size_t index, std::uintptr_t value) {
        return ptrace(PTRACE_POKEUSER, pid, offsetof(user, u_debugreg) + index * sizeof(long),
                      value) == 0;
    };
    if (address == 0) return set(7, 0);
    return set(0, address) && set(1, reinterpret_cast<std::uintptr_t>(&end_of_operation)) &&
           set(7, 0b0101);
#elif defined(__aarch64__)
    // As the kernel's `user_hwdebug_state` begins.
    struct Breakpoint {
        std::uint64_t address;
        std::uint64_t control;
    };
    const std::uint64_t control = address == 0 ? 0 : 0x1e5;  // On, for a whole user instruction.
    struct {
        std::uint64_t header;
        Breakpoint breakpoints[2];
    } state{0,
            {{address, control}, {reinterpret_cast<std::uintptr_t>(&end_of_operation), control}}};
    iovec buffer{&state, sizeof state};
    return ptrace(PTRACE_SETREGSET, pid, NT_ARM_HW_BREAK, &buffer) == 0;
#else
    return false;
#endif
}

}  // namespace

bool can_trace() {
    return known_processor && !sanitized &&
           Child([] { _exit(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 ? 0 : 1); }).succeeds();
}

void Victim::Script::operation(const std::function<void()>& work) const {
    verify(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0);
    // A trap stops this thread only, and is not delivered.
    raise(SIGTRAP);
    work();
    finished_->store(true);
    end_of_operation();
}

Victim::Victim(const std::function<void(const Script&)>& body) : child_([&] { body(script_); }) {
    int status = 0;
    verify(waitpid(pid(), &status, 0) == pid() && WIFSTOPPED(status));
}

Victim::OneCore::OneCore() {
    sched_getaffinity(0, sizeof before_, &before_);
    keep_to_one_core();
}

void Victim::advance(int request, bool may_sleep) const {
    int status = 0;
    verify(ptrace(static_cast<decltype(PTRACE_CONT)>(request), pid(), 0, 0) == 0);
    pid_t changed = 0;
    if (may_sleep && when_asleep) {
        verify(eventually([&] {
            changed = waitpid(pid(), &status, WNOHANG);
            return changed != 0 || is_asleep(pid());
        }));
        // A short nap may be over before it is seen.
        if (changed == 0 || came_from_futex(registers_of(pid()))) when_asleep();
    }
    if (changed == 0) changed = waitpid(pid(), &status, 0);
    verify(changed == pid() && WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP);
}

std::uintptr_t Victim::address() const {
    return static_cast<std::uintptr_t>(program_counter(registers_of(pid())));
}

bool Victim::is_at_system_call() const {
    return is_system_call(ptrace(PTRACE_PEEKTEXT, pid(), address(), 0));
}

Victim::Step Victim::step() {
    if (has_finished()) return Step::finished;
    const bool system_call = is_at_system_call();
    advance(PTRACE_SINGLESTEP, system_call);
    return system_call ? Step::system_call : Step::plain;
}

void Victim::run_to(std::uintptr_t target) {
    if (step() == Step::finished) return;
    if (address() != target && set_breakpoint(pid(), target)) {
        advance(PTRACE_CONT, true);
        set_breakpoint(pid(), 0);
    }
    while (address() != target) {
        if (step() == Step::finished) return;
    }
}

void Victim::step_until(const std::function<bool()>& condition) {
    while (!condition()) {
        if (step() == Step::finished) FAIL("the operation ended before the condition held");
    }
}

void Victim::skip_system_call() {
    if (has_finished()) return;
    advance(PTRACE_SYSCALL);        // To its entry,
    advance(PTRACE_SYSCALL, true);  // and to its exit.
}

void Victim::resume() const {
    verify(ptrace(PTRACE_DETACH, pid(), 0, 0) == 0);
}

// It reads the files, since a mapping would fill their holes.
MemoryWatch::MemoryWatch(const TestDomain& domain) {
    for (const std::string& path : domain.files()) {
        regions_.push_back({open(path.c_str(), O_RDONLY), {}});
    }
    changed();
}

MemoryWatch::~MemoryWatch() {
    for (const Region& region : regions_) close(region.file);
}

bool MemoryWatch::changed() {
    // On `posix` most of a registry is the end of its heap, which no scene reaches.
    static std::array<char, 384 << 10> buffer;
    bool any = false;
    for (Region& region : regions_) {
        const ssize_t size = pread(region.file, buffer.data(), buffer.size(), 0);
        const std::string_view now(buffer.data(),
                                   static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
        if (now == region.copy) continue;
        region.copy = now;
        any = true;
    }
    return any;
}

}  // namespace floe::test
