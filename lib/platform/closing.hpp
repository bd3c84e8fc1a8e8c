#pragma once

// `exit` in a signal handler destroys static handles on a thread that may have been interrupted
// anywhere: inside the heap's allocator, or holding a lock that a callback waits for. So in a
// handler a heartbeat thread does the closing, and the handler waits for that only so long. What is
// not closed then stays as it is, and the other participants clean up as after a crash.

#include <chrono>
#include <thread>

#include "platform/exit_bell.hpp"

namespace floe::detail {

/// How long a signal handler waits for another thread.
inline constexpr std::chrono::seconds patience_in_handler(1);

/// Calls `close(object)`. In a signal handler it may give up instead.
void close_safely(void (*close)(void*), void* object) noexcept;

template <class Core>
void close_safely(Core* core) noexcept {
    close_safely([](void* object) { static_cast<Core*>(object)->close(); }, core);
}

/// This thread, or the one for whose signal handler it is closing. Nobody must wait for that one.
std::thread::id acting_thread() noexcept;

/// For a wait that has outlasted `patience_in_handler`. In a signal handler it returns true, and
/// that handler then closes nothing more.
bool give_up_in_handler() noexcept;

/// While it lives, a thread offers to close for signal handlers.
class Deputy {
public:
    /// After each wait at `bell`, the thread must call `serve` if it `has_errand`.
    explicit Deputy(ExitBell& bell) noexcept;
    Deputy(const Deputy&) = delete;
    Deputy& operator=(const Deputy&) = delete;
    ~Deputy();

    static bool has_errand() noexcept;
    static void serve() noexcept;
    /// False if there is none, or a `fork` is in the way until `deadline`.
    static bool wake_all(Deadline deadline) noexcept;
    /// In the child, before `fork` returns.
    static void forget_all() noexcept;

private:
    ExitBell& bell_;
    Deputy* next_;
};

}  // namespace floe::detail
