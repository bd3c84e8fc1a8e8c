#include "support/process.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "platform/clock.hpp"

namespace floe::test {

bool eventually(const std::function<bool()>& condition) {
    return detail::poll_until(detail::deadline_after(patience), condition);
}

void verify(bool condition, const char* file, int line) {
    if (condition) return;
    std::fprintf(stderr, "%s:%d: a check failed in process %d\n", file, line, getpid());
    _exit(1);
}

void die_with_parent() {
    if (emulated) {
        alarm(seconds_for_a_test);  // There the parent is a thread that ends at once.
    } else {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
}

void sleep_until_killed() {
    for (;;) pause();
}

namespace {

pid_t fork_safely() {
    // A sanitizer's allocator does not survive a fork while another thread is inside it.
    if (sanitized) {
        eventually([] {
            const std::filesystem::directory_iterator threads("/proc/self/task");
            return std::all_of(begin(threads), end(threads), [](const auto& thread) {
                const pid_t id = std::stoi(thread.path().filename());
                return id == gettid() || is_asleep(id);
            });
        });
    }
    const pid_t child = fork();
    // TSan refuses a thread that gets the stack, and so the id, of one of the parent's.
    if (pthread_attr_t attributes;
        sanitized && child == 0 && pthread_getattr_default_np(&attributes) == 0) {
        std::size_t bytes = 0;
        pthread_attr_getstacksize(&attributes, &bytes);
        pthread_attr_setstacksize(&attributes, bytes + (1 << 20));
        pthread_setattr_default_np(&attributes);
    }
    return child;
}

}  // namespace

Child::Child(const std::function<void()>& body) : pid_(-1) {
    const auto start = [&] {
        pid_ = fork_safely();
        if (pid_ != 0) return;
        die_with_parent();
        try {
            body();
        } catch (...) {
            _exit(1);
        }
        _exit(0);
    };
    // Under qemu-user 7.2 a child can start threads only if the parent's newest thread forked it.
    if (emulated) {
        std::thread(start).join();
    } else {
        start();
    }
    verify(pid_ > 0);
}

Child::Child(Child&& other) noexcept : pid_(std::exchange(other.pid_, 0)) {}

Child& Child::operator=(Child&& other) noexcept {
    std::swap(pid_, other.pid_);
    return *this;
}

void Child::kill() {
    if (pid_ == 0) return;
    ::kill(pid_, SIGKILL);
    wait();
}

void Child::stop() const {
    ::kill(pid_, SIGSTOP);
    int status = 0;
    verify(waitpid(pid_, &status, WUNTRACED) == pid_ && WIFSTOPPED(status));
}

void Child::resume() const {
    ::kill(pid_, SIGCONT);
}

int Child::wait() {
    verify(pid_ != 0);
    int status = -1;
    while (waitpid(pid_, &status, 0) == pid_ && WIFSTOPPED(status)) status = -1;
    pid_ = 0;
    return status;
}

bool is_asleep(pid_t thread) {
    std::string stat;
    const std::string id = std::to_string(thread);
    std::getline(std::ifstream("/proc/" + id + "/task/" + id + "/stat"), stat);
    const std::size_t name_end = stat.rfind(')');
    return name_end != std::string::npos && stat.compare(name_end, 3, ") S") == 0;
}

long sleeps_of_this_thread() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

bool run_at(int priority) {
    sched_param parameters{};
    parameters.sched_priority = priority;
    return pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameters) == 0;
}

void keep_to_one_core() {
    cpu_set_t one_core{};
    CPU_SET(static_cast<unsigned>(sched_getcpu()), &one_core);
    verify(sched_setaffinity(0, sizeof one_core, &one_core) == 0);
}

bool may_run_at(int priority) {
    return Child([&] { _exit(run_at(priority) ? 0 : 1); }).succeeds();
}

bool enter_namespaces(int flags) {
    return unshare(flags) == 0;
}

bool can_enter(int namespaces) {
    return Child([&] { _exit(enter_namespaces(namespaces) ? 0 : 1); }).succeeds();
}

Child container(int namespaces, const std::function<void()>& body) {
    return Child([&] {
        verify(enter_namespaces(namespaces));
        verify(Child([&] {
                   verify(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0);
                   verify(mount("proc", "/proc", "proc", 0, nullptr) == 0 && getpid() == 1);
                   body();
               }).succeeds());
    });
}

bool use_private_shm(const char* size) {
    const std::string options = std::string("mode=1777,size=") + size;
    return enter_namespaces(CLONE_NEWNS) &&
           mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
           mount("tmpfs", "/dev/shm", "tmpfs", 0, options.c_str()) == 0;
}

}  // namespace floe::test
