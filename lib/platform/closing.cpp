#include "platform/closing.hpp"

#include <unwind.h>

#include <csignal>
#include <cstring>

#include "platform/mutex.hpp"
#include "platform/process.hpp"

namespace floe::detail {
namespace {

/// The one closing that a handler has asked for. One that never ends keeps all later ones out.
struct Errand {
    enum class State { none, reserved, posted, running };

    std::atomic<State> state{State::none};
    void (*close)(void*) = nullptr;
    void* object = nullptr;
    std::thread::id interrupted;
};

Errand errand;
Deputy* deputies = nullptr;  ///< Guarded by `ForksHeld`.

/// How deep this thread is in `close_safely`.
thread_local volatile std::sig_atomic_t closing_depth = 0;
thread_local bool runs_errand = false;

bool blocks_a_signal() noexcept {
    const sigset_t none{};
    sigset_t blocked{};
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return std::memcmp(&blocked, &none, sizeof none) != 0;
}

/// It walks up the stack, which takes microseconds.
bool in_signal_handler() noexcept {
    int was_interrupted = 0;
    const auto visit = [](_Unwind_Context* frame, void* found) {
        _Unwind_GetIPInfo(frame, static_cast<int*>(found));
        return *static_cast<int*>(found) != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
    };
    _Unwind_Backtrace(visit, &was_interrupted);
    return was_interrupted != 0;
}

bool reserve_errand() noexcept {
    auto none = Errand::State::none;
    return errand.state.compare_exchange_strong(none, Errand::State::reserved, acquire);
}

void hand_to_deputy(void (*close)(void*), void* object) noexcept {
    if (!reserve_errand()) return;
    errand.close = close;
    errand.object = object;
    errand.interrupted = std::this_thread::get_id();
    errand.state.store(Errand::State::posted, release);  // Pairs with `serve`.
    const Deadline deadline = deadline_after(patience_in_handler);
    poll_until(deadline, [&] {
        if (Deputy::has_errand() && !Deputy::wake_all(deadline)) return true;
        return errand.state.load(acquire) == Errand::State::none;
    });
}

}  // namespace

void close_safely(void (*close)(void*), void* object) noexcept {
    if (Mutex::any_held()) return;
    // A handler's own signal is blocked while it runs, which spares most calls the walk.
    if (blocks_a_signal() && in_signal_handler()) {
        // The closing that it has interrupted may be of this very object.
        if (closing_depth == 0) hand_to_deputy(close, object);
        return;
    }
    closing_depth = closing_depth + 1;
    close(object);
    closing_depth = closing_depth - 1;
}

std::thread::id acting_thread() noexcept {
    return runs_errand ? errand.interrupted : std::this_thread::get_id();
}

bool give_up_in_handler() noexcept {
    if (!in_signal_handler()) return false;
    reserve_errand();
    return true;
}

Deputy::Deputy(ExitBell& bell) noexcept : bell_(bell) {
    const ForksHeld forks_held;
    next_ = deputies;
    deputies = this;
}

Deputy::~Deputy() {
    const ForksHeld forks_held;
    Deputy** link = &deputies;
    while (*link != nullptr && *link != this) link = &(*link)->next_;
    if (*link != nullptr) *link = next_;
}

bool Deputy::has_errand() noexcept {
    return errand.state.load(relaxed) == Errand::State::posted;
}

void Deputy::serve() noexcept {
    auto posted = Errand::State::posted;
    if (!errand.state.compare_exchange_strong(posted, Errand::State::running, acquire)) return;
    runs_errand = true;
    errand.close(errand.object);
    runs_errand = false;
    errand.state.store(Errand::State::none, release);  // Pairs with the handler's wait.
}

// A `fork` on another thread holds that lock while it waits for the allocator's.
bool Deputy::wake_all(Deadline deadline) noexcept {
    return with_forks_held(deadline, [] {
        for (Deputy* each = deputies; each != nullptr; each = each->next_) each->bell_.wake();
        return deputies != nullptr;
    });
}

void Deputy::forget_all() noexcept {
    deputies = nullptr;
    errand.state.store(Errand::State::none, relaxed);
}

}  // namespace floe::detail
