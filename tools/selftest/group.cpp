#include "group.hpp"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "peer.hpp"

namespace selftest {
namespace {

constexpr int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

volatile std::sig_atomic_t caught = 0;
volatile std::sig_atomic_t running_group = 0;

void end_group(int signal) {
    caught = signal;
    if (running_group != 0) kill(-running_group, SIGKILL);
}

}  // namespace

void catch_interrupts() {
    for (const int signal : interrupts) {
        if (std::signal(signal, end_group) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
}

int interrupt() {
    return caught;
}

int run_in_group(const std::function<void()>& body) {
    Peer leader([&] {
        setpgid(0, 0);
        std::signal(SIGTTOU, SIG_IGN);  // It prints from the background.
        body();
    });
    const pid_t group = leader.pid();
    setpgid(group, group);  // By both, since either may run first.
    running_group = group;
    if (caught != 0) kill(-group, SIGKILL);
    const int status = leader.wait();
    running_group = 0;
    // A leader that was killed has left its peers, which may be in the middle of making a file.
    if (status != 0) {
        kill(-group, SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return status;
}

}  // namespace selftest
