#include "screen.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <sstream>
#include <string_view>
#include <system_error>
#include <thread>

namespace tools::shm_inspect {
namespace {

// The alternate screen, no cursor and no line wrap, and back.
constexpr std::string_view take_over = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view hand_back = "\x1b[?7h\x1b[?25h\x1b[?1049l";

std::atomic<bool> suspending{false};

void request_suspension(int /*signal*/) {
    suspending.store(true, std::memory_order_relaxed);
}

ScreenSize measure_screen() {
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) {
        return {};
    }
    return {size.ws_col, size.ws_row};
}

}  // namespace

Screen::Screen() {
    enter();
}

Screen::~Screen() {
    leave();
}

void Screen::enter() {
    std::signal(SIGTSTP, request_suspension);
    size_ = measure_screen();
    emit(take_over);
    termios mode{};
    if (::tcgetattr(STDIN_FILENO, &mode) != 0) return;
    saved_ = mode;
    mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    mode.c_cc[VTIME] = 0;
    ::tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

void Screen::leave() noexcept {
    if (saved_) ::tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
    saved_.reset();
    std::signal(SIGTSTP, SIG_DFL);
    try {
        emit(hand_back);
    } catch (const std::system_error&) {
        // The terminal is gone, and has nothing left to restore.
    }
}

void Screen::draw(const std::string& lines) const {
    // Each row is overwritten in place, since clearing the screen first would flicker.
    std::istringstream in(lines);
    std::string frame = "\x1b[H";
    for (std::size_t row = 0; row < size_.rows; ++row) {
        std::string line;
        std::getline(in, line);
        frame += row == 0 ? "\x1b[2K" : "\r\n\x1b[2K";
        frame += line;
    }
    emit(frame);
}

Screen::Wake Screen::wait(Clock::time_point deadline) {
    while (!stop_requested()) {
        if (suspending.exchange(false, std::memory_order_relaxed)) {
            leave();
            std::raise(SIGTSTP);
            enter();
            return Wake::redraw;
        }
        if (const ScreenSize now = measure_screen();
            now.columns != size_.columns || now.rows != size_.rows) {
            size_ = now;
            return Wake::redraw;
        }
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
        pollfd keys{saved_ ? STDIN_FILENO : -1, POLLIN, 0};
        const auto nap = std::clamp(left, std::chrono::milliseconds(0), longest_nap);
        const int ready = ::poll(&keys, 1, static_cast<int>(nap.count()));
        if (ready < 0 && errno != EINTR) std::this_thread::sleep_for(nap);
        if (ready > 0) {
            char key = 0;
            if (::read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q') break;
        }
        if (Clock::now() >= deadline) return Wake::deadline;
    }
    return Wake::quit;
}

}  // namespace tools::shm_inspect
