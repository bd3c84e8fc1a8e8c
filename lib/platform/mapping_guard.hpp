#pragma once

namespace floe::detail {

/// Keeps every domain mapped while it lives, for a call that has only a pointer into one and may be
/// in a signal handler. It never waits. Make it before reading the pointer.
class MappingGuard {
public:
    MappingGuard() noexcept;
    MappingGuard(const MappingGuard&) = delete;
    MappingGuard& operator=(const MappingGuard&) = delete;
    ~MappingGuard();

    /// Waits until those that exist now have ended. Call it between clearing the pointers and
    /// unmapping.
    static void await_all() noexcept;
    /// In the child, before `fork` returns.
    static void forget_all() noexcept;

private:
    unsigned counter_;
};

}  // namespace floe::detail
