#include "platform/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <new>

#include "platform/clock.hpp"
#include "platform/closing.hpp"
#include "platform/mapping_guard.hpp"
#include "platform/mutex.hpp"
#include "platform/private_descriptor.hpp"

namespace floe::detail {
namespace {

// Never destroyed, so that handles in static storage may use it to the very end.
alignas(Mutex) std::byte fork_mutex_storage[sizeof(Mutex)];
Mutex* fork_mutex = nullptr;

void after_fork_in_child() noexcept {
    fork_count.fetch_add(1, std::memory_order_relaxed);
    PrivateDescriptor::close_all();
    Deputy::forget_all();
    MappingGuard::forget_all();
    fork_mutex->renew_in_child();
}

void watch_forks() noexcept {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] {
        fork_mutex = ::new (fork_mutex_storage) Mutex;
        pthread_atfork([] { fork_mutex->lock(); }, [] { fork_mutex->unlock(); },
                       after_fork_in_child);
    });
}

}  // namespace

std::atomic<u32> fork_count{0};

ForkGuard::ForkGuard() noexcept {
    watch_forks();
    forks_ = fork_count.load(std::memory_order_relaxed);
}

ForksHeld::ForksHeld() noexcept {
    watch_forks();
    fork_mutex->lock();
}

ForksHeld::~ForksHeld() {
    fork_mutex->unlock();
}

bool with_forks_held(Deadline deadline, bool (*use)()) noexcept {
    watch_forks();
    if (!fork_mutex->try_lock_until(deadline)) return false;
    const bool outcome = use();
    fork_mutex->unlock();
    return outcome;
}

SignalsBlocked::SignalsBlocked() noexcept {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
}

SignalsBlocked::~SignalsBlocked() {
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

u64 unique_number() noexcept {
    // Needs no device and no entropy, which a target may lack early in its boot.
    static std::atomic<u64> calls{0};
    const u64 parts[] = {
        static_cast<u64>(std::chrono::system_clock::now().time_since_epoch().count()),
        static_cast<u64>(Clock::now().time_since_epoch().count()), static_cast<u64>(getpid()),
        reinterpret_cast<std::uintptr_t>(&calls), calls.fetch_add(1, std::memory_order_relaxed)};
    return std::max<u64>(stable_hash({reinterpret_cast<const char*>(parts), sizeof parts}), 1);
}

}  // namespace floe::detail
