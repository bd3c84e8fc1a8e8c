#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>

namespace floe::detail {

/// Every timeout is measured on this process's own monotonic clock.
using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

inline constexpr Deadline never = Deadline::max();

/// How far a reading of the clock may lag. QNX's may advance only in ticks.
#ifdef __QNX__
inline constexpr std::chrono::milliseconds clock_lag(1);
#else
inline constexpr std::chrono::milliseconds clock_lag(0);
#endif

/// It is never reached in less real time than `wait`.
inline Deadline deadline_after(std::chrono::nanoseconds wait) noexcept {
    if (wait == std::chrono::nanoseconds::max()) return never;
    const Deadline now = Clock::now() + (wait.count() > 0 ? clock_lag : clock_lag.zero());
    return wait < never - now ? now + wait : never;
}

inline bool has_passed(Deadline deadline) noexcept {
    return deadline != never && Clock::now() >= deadline;
}

/// The time as shared memory holds it.
inline std::uint64_t monotonic_nanoseconds() noexcept {
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

/// A sample's time of publishing. Each is later than the thread's last, even within one tick of the
/// clock, since a recording is ordered by them.
inline std::uint64_t publishing_time() noexcept {
    thread_local std::uint64_t last = 0;
    last = std::max(last + 1, monotonic_nanoseconds());
    return last;
}

/// For a message.
inline std::uint64_t in_milliseconds(std::chrono::nanoseconds length) noexcept {
    return static_cast<std::uint64_t>(length / std::chrono::milliseconds(1));
}

inline timespec to_timespec(std::chrono::nanoseconds since_epoch) noexcept {
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(since_epoch);
    timespec time{};
    time.tv_sec = static_cast<std::time_t>(seconds.count());
    time.tv_nsec = static_cast<long>((since_epoch - seconds).count());
    return time;
}

/// `deadline` for a system call, and at the latest what a 32-bit `time_t` holds.
inline timespec to_timespec(Deadline deadline) noexcept {
    return to_timespec(
        std::min<Clock::duration>(deadline.time_since_epoch(), std::chrono::seconds(0x7fffffff)));
}

/// For a call that knows only the wall clock: `deadline` by that clock, or a second from now if
/// that is sooner. The clock may step, so afterwards ask `has_passed`, and call again.
inline timespec to_wall_clock(Deadline deadline) noexcept {
    const auto left =
        std::clamp<Clock::duration>(deadline - Clock::now(), {}, std::chrono::seconds(1));
    return to_timespec(std::chrono::system_clock::now().time_since_epoch() + left);
}

/// Sleeps that long, or until a signal. `sleep_for` would start again after each, and in a storm of
/// them never end.
inline void doze(std::chrono::nanoseconds length) noexcept {
    const timespec time = to_timespec(length);
    if (length.count() > 0) nanosleep(&time, nullptr);
}

/// Repeats `attempt`, with growing pauses, until it succeeds or the deadline has passed.
template <class Attempt>
bool poll_until(Deadline deadline, Attempt attempt) {
    constexpr std::chrono::microseconds longest(2000);
    for (std::chrono::microseconds pause(20);; pause = std::min(2 * pause, longest)) {
        if (attempt()) return true;
        if (has_passed(deadline)) return false;
        doze(pause);
    }
}

/// Stands in for a wait that the system has refused, so that the caller's loop does not spin.
inline void nap(Deadline deadline) noexcept {
    doze(std::min<Clock::duration>(deadline - Clock::now(), std::chrono::milliseconds(1)));
}

/// Tells the processor that this is a spin loop.
inline void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
}

/// Looks at `done` again and again, until it holds or `length` has passed. Now and then it lets
/// another thread run, since the one that it waits for may need this core.
template <class Done>
bool poll_for(std::chrono::nanoseconds length, Done done) {
    constexpr int looks_between_yields = 64;
    if (length.count() == 0) return false;
    for (const Deadline deadline = deadline_after(length); !has_passed(deadline);) {
        for (int look = 0; look < looks_between_yields; ++look, relax()) {
            if (done()) return true;
        }
        std::this_thread::yield();
    }
    return false;
}

/// Looks at `done`, with `pauses` before each look, until it holds or `length` has passed.
///
/// The clock may advance only in ticks, so the pauses are counted too. On most processors they take
/// longer than `usual_least`, and an exact clock ends the spin first.
template <class Done>
bool spin_for(std::chrono::nanoseconds length, int pauses, Done done) {
    constexpr std::chrono::nanoseconds usual_least(10);
    const Deadline deadline = deadline_after(length);
    for (auto left = length / usual_least; left > 0 && !has_passed(deadline); left -= pauses) {
        for (int pause = 0; pause < pauses; ++pause) relax();
        if (done()) return true;
    }
    return false;
}

}  // namespace floe::detail
