#pragma once

#include <termios.h>

#include <cstddef>
#include <optional>
#include <string>

#include "stop.hpp"

namespace tools::shm_inspect {

struct ScreenSize {
    std::size_t columns = 80;
    std::size_t rows = 24;
};

/// The whole terminal, until it is destroyed or the process is suspended.
class Screen {
public:
    enum class Wake { deadline, redraw, quit };

    Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen();

    ScreenSize size() const { return size_; }

    /// Replaces what is shown with these lines, as far as there are rows.
    void draw(const std::string& lines) const;

    /// Sleeps until the deadline, a change of size, the key `q` or a requested stop.
    Wake wait(Clock::time_point deadline);

private:
    void enter();
    void leave() noexcept;

    ScreenSize size_;
    std::optional<termios> saved_;  ///< None if no keys are read.
};

}  // namespace tools::shm_inspect
