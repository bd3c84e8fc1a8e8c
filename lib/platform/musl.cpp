#include "platform/musl.hpp"

#ifdef FLOE_MUSL

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "platform/robust_mutex.hpp"

namespace floe::detail::musl {
namespace {

/// The kernel's `robust_list_head`: what it unlocks when a thread dies.
struct RobustList {
    void* first;
    long futex_offset;       ///< From a mutex's entry in the list to its futex.
    void* volatile pending;  ///< The entry of one that is being locked, and is not listed yet.
};

/// It holds the owner's thread id.
volatile int& futex_of(pthread_mutex_t& mutex) noexcept {
    return reinterpret_cast<volatile int*>(&mutex)[1];
}

/// At -1 it tells `pthread_mutex_trylock` that the kernel has just given this thread the futex.
volatile int& count_of(pthread_mutex_t& mutex) noexcept {
    return reinterpret_cast<volatile int*>(&mutex)[5];
}

RobustList* registered_list() noexcept {
    RobustList* list = nullptr;
    std::size_t bytes = 0;
    syscall(SYS_get_robust_list, 0, &list, &bytes);
    return list;
}

/// musl registers it when it first finds a robust mutex free.
RobustList* list_of_this_thread() noexcept {
    if (RobustList* list = registered_list()) return list;
    pthread_mutex_t scratch{};
    if (initialise_robust(scratch) == 0 && pthread_mutex_trylock(&scratch) == 0) {
        pthread_mutex_unlock(&scratch);
    }
    return registered_list();
}

/// Returns an `errno` value. It may time out early.
int lock_futex(volatile int& futex, Deadline deadline) noexcept {
    constexpr int futex_lock_pi = 6;
    constexpr int futex_trylock_pi = 8;
    if (syscall(SYS_futex, &futex, futex_trylock_pi, 0, nullptr) == 0) return 0;
    if (has_passed(deadline)) return ETIMEDOUT;
    const timespec until = to_wall_clock(deadline);
#ifdef SYS_futex_time64  // With 32 bits, from 2038.
    if (const long long wide[] = {until.tv_sec, until.tv_nsec}; until.tv_sec > LONG_MAX) {
        return syscall(SYS_futex_time64, &futex, futex_lock_pi, 0, wide) == 0 ? 0 : errno;
    }
#endif
    const long time[] = {static_cast<long>(until.tv_sec), until.tv_nsec};
    return syscall(SYS_futex, &futex, futex_lock_pi, 0, time) == 0 ? 0 : errno;
}

}  // namespace

// Only the kernel hands the mutex out. musl then finishes, as after a wait of its own.
int lock_robust(pthread_mutex_t& mutex, Deadline deadline) noexcept {
    RobustList* list = list_of_this_thread();
    if (list == nullptr) return ENOSYS;
    auto* futex = reinterpret_cast<char*>(const_cast<int*>(&futex_of(mutex)));
    for (;;) {
        list->pending = futex - list->futex_offset;
        const int status = lock_futex(futex_of(mutex), deadline);
        if (status == 0) break;
        list->pending = nullptr;
        if (has_passed(deadline)) return ETIMEDOUT;
        if (status != ETIMEDOUT) nap(deadline);
    }
    count_of(mutex) = -1;
    return pthread_mutex_trylock(&mutex);
}

void unlock_inherited(pthread_mutex_t& mutex) noexcept {
    futex_of(mutex) = static_cast<int>(syscall(SYS_gettid));
    pthread_mutex_unlock(&mutex);
}

}  // namespace floe::detail::musl

#endif
