#pragma once

// Real processes for tests.

#include <sys/mman.h>
#include <sys/types.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <new>

#include "floe/result.hpp"

namespace floe::test {

/// Far longer than anything takes. Only a test that is failing waits it out.
inline constexpr std::chrono::seconds patience(30);
inline constexpr unsigned seconds_for_a_test = 600;

#ifdef FLOE_SANITIZED
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

/// Whether this is the build that imitates QNX.
#ifdef __QNX__
inline constexpr bool like_qnx = true;
#else
inline constexpr bool like_qnx = false;
#endif

/// Whether this runs under qemu-user, which has no seccomp and no robust-mutex owner death.
inline const bool emulated = std::getenv("FLOE_EMULATED") != nullptr;
/// Whether long loops should be shorter.
inline const bool slow = sanitized || emulated;

#define SKIP_IF_EMULATED() \
    SKIP_UNLESS(!emulated, "qemu-user has no seccomp, and does not deliver a mutex owner's death")

/// Waits until `condition` holds. False if patience ran out.
bool eventually(const std::function<bool()>& condition);

/// Catch2 cannot report from a child, so there a failed check ends the process with status 1.
void verify(bool condition, const char* file = __builtin_FILE(), int line = __builtin_LINE());

template <class T>
void verify_error(const Result<T>& result, Errc code, const char* file = __builtin_FILE(),
                  int line = __builtin_LINE()) {
    if (!result && result.error().code() != code) detail::abort_on(result.error());
    verify(!result, file, line);
}

void die_with_parent();
[[noreturn]] void sleep_until_killed();

/// A zeroed `T` that children share with their parent.
template <class T>
class Shared {
public:
    Shared()
        : value_(new (mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                           -1, 0)) T()) {}
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;
    ~Shared() { munmap(value_, sizeof(T)); }

    T& operator*() const { return *value_; }
    T* operator->() const { return value_; }

private:
    T* value_;
};

/// Lets processes tell each other how far they have come.
class Steps {
public:
    void reach(int step) const { step_->store(step); }
    bool has_reached(int step) const { return step_->load() >= step; }
    void await(int step, const char* file = __builtin_FILE(), int line = __builtin_LINE()) const {
        verify(eventually([&] { return has_reached(step); }), file, line);
    }

private:
    Shared<std::atomic<int>> step_;
};

/// A forked process that runs `body`. It is killed if it is still there at the end.
class Child {
public:
    explicit Child(const std::function<void()>& body);
    Child(Child&& other) noexcept;
    Child& operator=(Child&& other) noexcept;
    ~Child() { kill(); }

    pid_t pid() const { return pid_; }

    /// Each returns once it has taken effect.
    void kill();
    void stop() const;
    void resume() const;

    /// Waits for its end, and returns the status that `waitpid` gives.
    int wait();
    bool succeeds() { return wait() == 0; }

private:
    pid_t pid_;
};

/// Whether the thread is blocked in the kernel.
bool is_asleep(pid_t thread);
/// How often this thread has blocked in the kernel so far.
long sleeps_of_this_thread();

/// Gives this thread a real-time priority. False without the right.
bool run_at(int priority);
bool may_run_at(int priority);
/// This thread, and those and the children that it starts.
void keep_to_one_core();

/// Moves this process, which must have one thread, into new namespaces. False without the right.
bool enter_namespaces(int flags);

bool can_enter(int namespaces);

/// Runs `body` as process 1 in new `namespaces`, those for process ids and mounts among them. They
/// end with the returned child.
Child container(int namespaces, const std::function<void()>& body);

/// Gives this process an empty `/dev/shm` of `size`, such as "64m". False without the right.
bool use_private_shm(const char* size);

}  // namespace floe::test
