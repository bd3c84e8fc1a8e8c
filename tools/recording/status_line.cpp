#include "status_line.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <utility>

#include "text.hpp"

namespace tools::recording {

StatusLine::StatusLine() {
    const char* terminal = std::getenv("TERM");
    const bool is_dumb = terminal != nullptr && std::string_view(terminal) == "dumb";
    due_ = ::isatty(STDERR_FILENO) != 0 && !is_dumb ? Clock::now() : Clock::time_point::max();
}

void StatusLine::show(const std::string& text) {
    due_ = Clock::now() + std::chrono::milliseconds(250);
    pollfd terminal{STDERR_FILENO, POLLOUT, 0};
    if (::poll(&terminal, 1, 0) != 1) return;
    winsize size{};
    const bool has_size = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
    // The cursor goes back, so that a complaint starts at the margin.
    std::cerr << "\x1b[K" + text.substr(0, has_size ? size.ws_col - 1U : 79U) + '\r';
    is_shown_ = true;
}

void StatusLine::clear() {
    if (std::exchange(is_shown_, false)) std::cerr << "\x1b[K";
}

std::string clock_time(double seconds) {
    const auto whole = static_cast<std::uint64_t>(seconds);
    const auto two = [](std::uint64_t part) {
        return concat(':', std::setfill('0'), std::setw(2), part % 60);
    };
    return whole < 3600 ? concat(whole / 60, two(whole))
                        : concat(whole / 3600, two(whole / 60), two(whole));
}

}  // namespace tools::recording
