#pragma once

// Python's threads on floe's handles: giving up the GIL, taking turns, and waits that see Ctrl-C.

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <memory>
#include <mutex>

#include <floe/timeout.hpp>

#include "errors.hpp"

namespace floe::python {

/// Runs a call of Python's C interface that may have to get the GIL. Once the interpreter is
/// exiting, that ends a daemon thread by unwinding it, and our destructors would run without the
/// GIL. So the thread stops here, as it does in Python 3.14.
template <class Call>
auto or_hang(Call call) {
    try {
        return call();
    } catch (...) {
        for (;;) pause();
    }
}

/// Calls a Python function, which may let other threads run.
template <class... Arguments>
py::object call_python(py::handle function, const Arguments&... arguments) {
    return checked(or_hang(
        [&] { return PyObject_CallFunctionObjArgs(function.ptr(), arguments.ptr()..., nullptr); }));
}

/// Runs `work`, which must not touch a Python object, while other threads run.
template <class Work>
auto without_gil(Work work) {
    struct Released {
        ~Released() {
            or_hang([this] { PyEval_RestoreThread(state); });
        }
        PyThreadState* state;
    } const released{PyEval_SaveThread()};
    return work();
}

/// How many forks lie between this process and the one that imported floe.
inline unsigned fork_depth = 0;

/// Lets one thread at a time use a handle, in the order in which they came. A mutex would not: one
/// that waits in short steps would get it back each time.
class Turns {
public:
    /// Takes the turn if nobody has it or waits for it.
    bool try_lock() {
        const std::lock_guard lock(mutex_);
        if (next_ != serving_) return false;
        ++next_;
        return true;
    }
    void lock() {
        std::unique_lock lock(mutex_);
        const unsigned ticket = next_++;
        moved_on_.wait(lock, [&] { return serving_ == ticket; });
    }
    void unlock() {
        const std::lock_guard lock(mutex_);
        if (++serving_ != next_) moved_on_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable moved_on_;
    unsigned next_ = 0;
    unsigned serving_ = 0;
};

/// A floe handle that any Python thread may use or close. No Python code runs during a turn, so a
/// finaliser or a signal handler cannot come back to it.
template <class T>
class Guarded {
public:
    explicit Guarded(T handle) : state_(new State{std::make_shared<T>(std::move(handle))}) {}
    Guarded(Guarded&&) noexcept = default;
    /// In a forked child the turn may be with a thread that is not there, so all is left as it is.
    ~Guarded() {
        if (depth_ != fork_depth) static_cast<void>(state_.release());
    }

    /// Runs `work(handle)`, which does not wait. It keeps the GIL unless it must wait for its turn.
    template <class Work>
    auto use(Work work) {
        check_open();
        if (const std::unique_lock turn(state_->turns, std::try_to_lock); turn)
            return work(*state_->handle);
        return use_slowly(work);
    }

    /// The same for work that may wait.
    template <class Work>
    auto use_slowly(Work work) {
        std::shared_ptr<T> handle = share();
        return without_gil([&] {
            const std::lock_guard turn(state_->turns);
            const std::shared_ptr<T> until_the_turn_ends = std::move(handle);
            return work(*until_the_turn_ends);
        });
    }

    /// For calls that are safe on any thread.
    std::shared_ptr<T> share() const {
        check_open();
        return state_->handle;
    }

    /// Calls that have begun end first.
    void close() {
        if (depth_ != fork_depth) return;
        std::shared_ptr<T> handle = std::move(state_->handle);
        without_gil([&] {
            const std::lock_guard turn(state_->turns);
            handle.reset();
        });
    }

    void check_open() const {
        if (depth_ != fork_depth) {
            throw Error(Errc::forked,
                        "this object belongs to the parent process; join again in the child, and "
                        "make its own");
        }
        if (!state_->handle)
            throw Error(Errc::shut_down, "this object has been closed; make another");
    }

private:
    struct State {
        std::shared_ptr<T> handle;  ///< Null once it is closed. The GIL guards the pointer.
        Turns turns{};
    };

    std::unique_ptr<State> state_;
    unsigned depth_ = fork_depth;
};

/// The time that a caller has given for a wait. Signals do not end floe's waits, so it is spent in
/// steps, between which Python handles them.
class Patience {
public:
    static constexpr std::chrono::milliseconds longest_step{20};

    explicit Patience(Timeout whole) : whole_(whole) {}
    /// From seconds, or for ever from `None`.
    static Timeout parse(py::handle seconds, const char* what);

    bool is_zero() const { return whole_ == Timeout::zero(); }
    double seconds() const { return std::chrono::duration<double>(whole_).count(); }

    /// How long the next step may be.
    Timeout step() {
        if (start_ == Clock::time_point()) start_ = Clock::now();
        return std::min<std::chrono::nanoseconds>(whole_ - spent_, longest_step);
    }
    /// After a step that has timed out. It throws what a signal handler raises.
    bool has_more() {
        if (or_hang(PyErr_CheckSignals) != 0) throw py::error_already_set();
        spent_ = Clock::now() - start_;
        return spent_ < whole_;
    }

private:
    using Clock = std::chrono::steady_clock;

    Timeout whole_;
    Clock::time_point
        start_;  ///< Of the first step, so that a call that need not wait reads no clock.
    std::chrono::nanoseconds spent_{0};
};

inline Timeout Patience::parse(py::handle seconds, const char* what) {
    if (seconds.is_none()) return forever;
    const double number = or_hang([&] { return PyFloat_AsDouble(seconds.ptr()); });
    if (PyErr_Occurred() == nullptr && !std::isnan(number))
        return std::chrono::duration<double>(number);
    PyErr_Clear();
    throw Error(Errc::invalid_argument,
                std::string(what) + " is no number; give seconds, or None for no end");
}

template <class T>
bool is_error(const Result<T>& result, Errc code) {
    return !result && result.error().code() == code;
}

/// Repeats `work(handle, timeout)` for as long as that times out and there is time left.
template <class T, class Work>
auto wait_on(Guarded<T>& guarded, Patience& patience, Work work) {
    for (;;) {
        auto result = guarded.use_slowly(
            [&, step = patience.step()](T& handle) { return work(handle, step); });
        if (!is_error(result, Errc::timed_out) || !patience.has_more()) return result;
    }
}

/// Whether `work` succeeded in time.
template <class T, class Work>
bool wait_until(Guarded<T>& guarded, py::handle timeout, Work work) {
    Patience patience(Patience::parse(timeout, "timeout"));
    auto result = wait_on(guarded, patience, work);
    if (is_error(result, Errc::timed_out)) return false;
    must(std::move(result));
    return true;
}

}  // namespace floe::python
