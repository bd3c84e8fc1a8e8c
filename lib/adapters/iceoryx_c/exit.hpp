#pragma once

// What handles need to leave the domain at `exit`, while other threads may still run.

#include <cstdint>
#include <memory>

#include "mutex.hpp"

namespace floe::iox {

/// Gives up after a moment, since `exit` may have interrupted the very call that holds `mutex`.
Lock lock_at_exit(Mutex& mutex) noexcept;

/// The thread that an endpoint last gave a chunk to. At exit, chunks that a running thread may be
/// using must stay mapped.
class Borrower {
public:
    /// Marks the calling thread as one that `Handle::stop` ends.
    static void stops_at_exit() noexcept;

    void note() noexcept;
    bool may_be_running() const noexcept { return !thread_.expired(); }

private:
    std::weak_ptr<const void> thread_;
    std::uint64_t noted_ = 0;  ///< That thread's number, so that most calls change nothing.
};

}  // namespace floe::iox
