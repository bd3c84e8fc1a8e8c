#pragma once

#include <string>

#include "stop.hpp"

namespace tools::recording {

/// One line of progress that rewrites itself, if stderr is a terminal.
class StatusLine {
public:
    StatusLine();
    StatusLine(const StatusLine&) = delete;
    StatusLine& operator=(const StatusLine&) = delete;
    ~StatusLine() { clear(); }

    /// Whether it is time to `show` something new.
    bool is_due(Clock::time_point now) const { return now >= due_; }
    /// It never waits for the terminal.
    void show(const std::string& text);
    /// Before anything else is printed.
    void clear();

private:
    Clock::time_point due_;
    bool is_shown_ = false;
};

/// "1:02:03", or "2:03".
std::string clock_time(double seconds);

}  // namespace tools::recording
