#pragma once

#include <sched.h>

#include <cstddef>
#include <string>
#include <vector>

#include "support/domain.hpp"
#include "support/process.hpp"

namespace floe::test {

/// Whether a `Victim` can be stepped here.
bool can_trace();

#define SKIP_UNLESS_TRACING() \
    SKIP_UNLESS(can_trace(), "needs ptrace on x86-64 or Armv8.1, and no sanitizer")

/// A child whose main thread is run one instruction at a time, with no hook in the library.
class Victim {
public:
    /// What the child's body gets.
    class Script {
    public:
        /// The part that is stepped. Call it once.
        void operation(const std::function<void()>& work) const;

    private:
        friend class Victim;
        Shared<std::atomic<bool>> finished_;
    };

    enum class Step { plain, system_call, finished };

    /// Returns with the child stopped just before its operation.
    explicit Victim(const std::function<void(const Script&)>& body);

    Victim(const Victim&) = delete;
    Victim& operator=(const Victim&) = delete;

    /// Called when a system call of the operation has put the child to sleep.
    std::function<void()> when_asleep;

    Step step();
    /// The address of the next instruction. It is the same in every child of this process.
    std::uintptr_t address() const;
    /// Runs on until the next instruction is at `target`, or the operation ends.
    void run_to(std::uintptr_t target);
    /// Steps until `condition` holds, which must be before the operation ends.
    void step_until(const std::function<bool()>& condition);
    /// Runs at full speed to just after the next system call, unless the operation has ended.
    void skip_system_call();

    bool has_finished() const { return script_.finished_->load(); }
    pid_t pid() const { return child_.pid(); }
    void kill() { child_.kill(); }
    /// Lets it run on freely.
    void resume() const;
    bool succeeds() { return child_.succeeds(); }

private:
    /// Keeps this process and its new children on one core, where stepping is twice as fast.
    class OneCore {
    public:
        OneCore();
        ~OneCore() { sched_setaffinity(0, sizeof before_, &before_); }

    private:
        cpu_set_t before_{};
    };

    void advance(int request, bool may_sleep = false) const;
    bool is_at_system_call() const;

    OneCore one_core_;
    Script script_;
    Child child_;
};

/// Notices any change to the contents of a domain's objects.
class MemoryWatch {
public:
    explicit MemoryWatch(const TestDomain& domain);
    MemoryWatch(const MemoryWatch&) = delete;
    MemoryWatch& operator=(const MemoryWatch&) = delete;
    ~MemoryWatch();

    /// Since the last call. No object may have been made.
    bool changed();

private:
    struct Region {
        int file;
        std::string copy;
    };

    std::vector<Region> regions_;
};

}  // namespace floe::test
