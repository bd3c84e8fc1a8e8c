// The clocks advance once a millisecond, and sleeps end at a tick.

#include <atomic>

#include "imitation.hpp"

namespace {

constexpr long tick = 1'000'000;
constexpr long second = 1'000'000'000;

timespec frozen_at{};
std::atomic<bool> is_frozen{false};

}  // namespace

void floe::test::qnx::freeze_clock() {
    clock_gettime(CLOCK_MONOTONIC, &frozen_at);
    is_frozen = true;
}

timespec floe::test::qnx::next_tick(timespec time) {
    const long nanoseconds = (time.tv_nsec + tick - 1) / tick * tick;
    return {time.tv_sec + nanoseconds / second, nanoseconds % second};
}

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    const int status = GLIBC(clock_gettime)(clock, time);
    if (status != 0 || (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)) return status;
    if (is_frozen) *time = frozen_at;
    time->tv_nsec -= time->tv_nsec % tick;
    return 0;
}

extern "C" int nanosleep(const timespec* length, timespec* left) {
    timespec now{};
    GLIBC(clock_gettime)(CLOCK_MONOTONIC, &now);
    const timespec end =
        floe::test::qnx::next_tick({now.tv_sec + length->tv_sec, now.tv_nsec + length->tv_nsec});
    const bool borrows = end.tv_nsec < now.tv_nsec;
    const timespec rounded{end.tv_sec - now.tv_sec - (borrows ? 1 : 0),
                           end.tv_nsec - now.tv_nsec + (borrows ? second : 0)};
    return GLIBC(nanosleep)(&rounded, left);
}
