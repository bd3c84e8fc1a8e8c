#include "peer.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "selftest.hpp"

namespace selftest {

Peer::Peer(const std::function<void()>& body) {
    std::fflush(stdout);
    pid_ = fork();
    require_success(pid_ < 0 ? errno : 0, "fork", "raise the limit on processes, or free memory");
    if (pid_ != 0) return;
    alarm(60);  // Ends a hang, and a peer whose parent has died.
    int status = 0;
    try {
        body();
    } catch (const std::exception& failure) {
        std::printf("# %s\n", failure.what());
        status = 1;
    }
    std::fflush(stdout);
    _exit(status);
}

void Peer::signal(int number) const {
    if (pid_ > 0) kill(pid_, number);
}

void Peer::end() {
    signal(SIGKILL);
    wait();
}

int Peer::wait() {
    int status = -1;
    while (pid_ > 0 && waitpid(pid_, &status, 0) < 0 && errno == EINTR) status = -1;
    pid_ = 0;
    return status;
}

void sleep_until_killed() {
    for (;;) pause();
}

}  // namespace selftest
