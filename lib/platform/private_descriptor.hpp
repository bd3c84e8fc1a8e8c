#pragma once

// Descriptors belong to the application: it may write to numbers 0 to 2 without looking, and close
// any number and use it for a file of its own.

#include <atomic>
#include <optional>

#include "platform/objects.hpp"
#include "platform/process.hpp"

namespace floe::detail {

/// While it lives, new descriptors get numbers above the standard streams', and no thread can
/// fork. Its end leaves `errno` as it is.
class Opening {
public:
    Opening() noexcept;
    Opening(const Opening&) = delete;
    Opening& operator=(const Opening&) = delete;
    ~Opening();

private:
    ForksHeld forks_held_;
    int placeholders_[3] = {-1, -1, -1};
};

/// A descriptor that is used and closed only while its number still refers to its file. No forked
/// child keeps it, so that its file locks end with this process. Thread-safe.
class PrivateDescriptor {
public:
    PrivateDescriptor() noexcept = default;
    PrivateDescriptor(const PrivateDescriptor&) = delete;
    PrivateDescriptor& operator=(const PrivateDescriptor&) = delete;
    ~PrivateDescriptor();

    /// Takes a descriptor that was made during `opening`. A later one must be of the same file,
    /// and is closed if it is not. False if it is negative or was closed.
    bool adopt(const Opening& opening, int descriptor) noexcept;

    /// Negative if it has none, or the application has closed it. Safe in a signal handler.
    int get() const noexcept {
        return facts_now() ? descriptor_.load(std::memory_order_relaxed) : -1;
    }
    /// Its file's, or none as for `get`.
    std::optional<FileFacts> facts_now() const noexcept;
    /// As they were at the first `adopt`.
    const FileFacts& facts() const noexcept { return facts_; }

    /// In the child, before `fork` returns.
    static void close_all() noexcept;

private:
    void close() noexcept;

    std::atomic<int> descriptor_{-1};
    FileFacts facts_{};
    bool is_listed_ = false;
    PrivateDescriptor* next_ = nullptr;
};

}  // namespace floe::detail
