#include "exit.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace floe::iox {
namespace {

std::atomic<std::uint64_t> threads_numbered{0};
thread_local std::uint64_t thread_number = 0;
thread_local bool counts_as_running = true;

/// Lasts as long as its thread runs. `exit` ends the caller's before the runtime leaves.
struct ThreadLife {
    ~ThreadLife() { counts_as_running = false; }
    std::shared_ptr<const void> token = std::make_shared<bool>();
};

}  // namespace

Lock lock_at_exit(Mutex& mutex) noexcept {
    Lock lock(mutex, std::try_to_lock);
    for (int tries = 0; !lock && tries < 2000; ++tries) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        static_cast<void>(lock.try_lock());
    }
    return lock;
}

void Borrower::stops_at_exit() noexcept {
    counts_as_running = false;
}

void Borrower::note() noexcept {
    if (thread_number == 0) {
        thread_number = threads_numbered.fetch_add(1, std::memory_order_relaxed) + 1;
    }
    if (std::exchange(noted_, thread_number) == thread_number) return;
    thread_.reset();
    if (!counts_as_running) return;
    thread_local const ThreadLife life;
    thread_ = life.token;
}

}  // namespace floe::iox
