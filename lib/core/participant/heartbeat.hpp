#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "floe/options.hpp"
#include "floe/result.hpp"

namespace floe::detail {

/// A participant's background thread. It also closes handles for signal handlers, and so may be the
/// one that destroys this.
class Heartbeat {
public:
    Heartbeat() noexcept = default;
    Heartbeat(const Heartbeat&) = delete;
    Heartbeat& operator=(const Heartbeat&) = delete;
    ~Heartbeat() { stop(); }

    /// Calls `beat` at once, and then once in each period.
    Result<void> start(const ThreadOptions& options, std::chrono::milliseconds period,
                       std::function<void()> beat);
    void stop() noexcept;

private:
    struct Control;

    std::shared_ptr<Control> control_;  ///< Shared with the thread.
    std::thread thread_;
};

}  // namespace floe::detail
