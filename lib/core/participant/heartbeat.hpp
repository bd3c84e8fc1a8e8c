#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "floe/options.hpp"
#include "floe/result.hpp"
#include "platform/exit_bell.hpp"

namespace floe::detail {

/// A participant's background thread. It also closes handles for signal handlers, and so may be the
/// one that destroys this.
class Heartbeat {
public:
    struct Duties {
        std::chrono::milliseconds period;
        std::function<void()> beat;  ///< At once, and then once in each period.
        /// After every wake-up. It returns when it wants the next at the latest.
        std::function<Deadline()> look;
    };

    /// While one lives, a heartbeat thread may run the application's code. On any other thread it
    /// does nothing.
    struct RunsApplication {
        RunsApplication() noexcept;
        RunsApplication(const RunsApplication&) = delete;
        RunsApplication& operator=(const RunsApplication&) = delete;
        ~RunsApplication();

    private:
        ExitBell* bell_;
    };

    Heartbeat() noexcept = default;
    Heartbeat(const Heartbeat&) = delete;
    Heartbeat& operator=(const Heartbeat&) = delete;
    ~Heartbeat() { stop(); }

    Result<void> start(const ThreadOptions& options, std::unique_ptr<ExitBell> bell, Duties duties);
    /// Afterwards the thread no longer touches the bell's shared words.
    void stop() noexcept;

private:
    struct Control;

    std::shared_ptr<Control> control_;  ///< Shared with the thread.
    std::thread thread_;
};

}  // namespace floe::detail
