// The kernel keeps a list of robust futexes for each thread, and goes through it when the thread
// dies. It marks each futex that holds the thread's id. And if the list names a pending futex that
// is 0, it wakes one waiter there, in case the thread died while handing that futex on.
//
// So the thread swaps libc's list for one with two words: its own, and the domain's as the pending
// one. That takes no descriptor, works across PID namespaces, and says who has died. inotify does
// none of the three, and closing its descriptor holds a dying process up for 10 ms and more.

#include "platform/exit_bell.hpp"

#include <cstdint>

#include "platform/linux/futex.hpp"

namespace floe::detail {
namespace {

class FutexExitBell final : public ExitBell {
public:
    FutexExitBell(Atomic<u32>& exit_bell, Atomic<u32>& thread, u32 slot) noexcept
        : exit_bell_(exit_bell), thread_(thread), mask_(1U << slot % 32) {
        // The kernel finds each futex at one offset from its node. It never reads the pending node.
        const auto address = [](const void* of) { return reinterpret_cast<std::uintptr_t>(of); };
        const std::uintptr_t offset = address(&thread) - address(&node_);
        list_.list.next = &node_;
        node_.next = &list_.list;
        list_.futex_offset = static_cast<long>(offset);
        list_.list_op_pending = reinterpret_cast<robust_list*>(address(&exit_bell) - offset);
    }

    void arm() noexcept override {
        std::size_t bytes = 0;
        is_armed_ = is_armed_ || (syscall(SYS_get_robust_list, 0, &libc_list_, &bytes) == 0 &&
                                  syscall(SYS_set_robust_list, &list_, sizeof list_) == 0);
        if (is_armed_) thread_.store(static_cast<u32>(syscall(SYS_gettid)), relaxed);
    }

    void disarm() noexcept override {
        if (!is_armed_) return;
        is_armed_ = false;
        thread_.store(0, relaxed);
        syscall(SYS_set_robust_list, libc_list_, sizeof list_);
    }

    void wait(Deadline deadline) noexcept override {
        futex_wait(exit_bell_, exit_bell_.load(relaxed), mask_, deadline);
    }

    void wake() noexcept override { futex_wake(exit_bell_, INT_MAX, mask_); }

private:
    Atomic<u32>& exit_bell_;
    Atomic<u32>& thread_;
    u32 mask_;
    robust_list_head list_{};
    robust_list node_{};
    robust_list_head* libc_list_ = nullptr;
    bool is_armed_ = false;
};

}  // namespace

Result<std::unique_ptr<ExitBell>> ExitBell::open(Atomic<u32>& exit_bell, Atomic<u32>& thread,
                                                 u32 slot) {
    return std::unique_ptr<ExitBell>(new FutexExitBell(exit_bell, thread, slot));
}

void ExitBell::wake_any(Atomic<u32>& exit_bell) noexcept {
    futex_wake(exit_bell, 1, ~0U);
}

}  // namespace floe::detail
