#pragma once

#include <sys/types.h>

#include <functional>

namespace selftest {

/// A forked process that runs `body`, and prints what that throws. It is killed at the end if it is
/// still there.
class Peer {
public:
    explicit Peer(const std::function<void()>& body);
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    ~Peer() { end(); }

    pid_t pid() const { return pid_; }
    void signal(int number) const;
    void end();
    /// Waits for its end, and returns the status that `waitpid` gives.
    int wait();

private:
    pid_t pid_;
};

[[noreturn]] void sleep_until_killed();

}  // namespace selftest
