#include "stop.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <system_error>
#include <thread>

namespace tools {
namespace {

std::atomic<bool> stopping{false};

void request_stop(int /*signal*/) {
    stopping.store(true, std::memory_order_relaxed);
}

}  // namespace

void catch_stop_signals() {
    struct sigaction action {};
    action.sa_handler = request_stop;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        struct sigaction before {};
        ::sigaction(signal, nullptr, &before);
        const bool under_nohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup) ::sigaction(signal, &action, nullptr);
    }
}

bool stop_requested() {
    return stopping.load(std::memory_order_relaxed);
}

bool sleep_until(Clock::time_point deadline) {
    for (auto now = Clock::now(); now < deadline && !stop_requested(); now = Clock::now()) {
        std::this_thread::sleep_for(std::min<Clock::duration>(deadline - now, longest_nap));
    }
    return !stop_requested();
}

void emit(std::string_view text) {
    while (!text.empty()) {
        // A pipe that polls writable takes this much without blocking.
        const std::size_t portion = std::min<std::size_t>(text.size(), _POSIX_PIPE_BUF);
        pollfd out{STDOUT_FILENO, POLLOUT, 0};
        // If it cannot be polled, the write may block, which is better than spinning here.
        const int ready = ::poll(&out, 1, static_cast<int>(longest_nap.count()));
        if (ready == 0 || (ready < 0 && errno == EINTR)) {
            if (stop_requested()) return;
            continue;
        }
        const ssize_t written = ::write(STDOUT_FILENO, text.data(), portion);
        if (written >= 0) {
            text.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR && errno != EAGAIN) {
            if (errno == EPIPE || stop_requested()) return request_stop(SIGPIPE);
            throw std::system_error(errno, std::generic_category(),
                                    "cannot write to standard output");
        }
    }
}

}  // namespace tools
