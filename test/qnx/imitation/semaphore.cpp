// A semaphore is a kernel object: making one can fail, and every call on one that was never made,
// or whose memory was overwritten, fails at once.

#include <atomic>
#include <cerrno>
#include <cstring>

#include "imitation.hpp"
#include "qnx.h"

namespace {

/// In the last bytes of each that has been made. glibc uses only the first half.
constexpr char seal[8] = "created";

char* place_of_seal(sem_t* semaphore) {
    return reinterpret_cast<char*>(semaphore + 1) - sizeof seal;
}

bool exists(sem_t* semaphore) {
    return std::memcmp(place_of_seal(semaphore), seal, sizeof seal) == 0;
}

int refuse(int reason) {
    errno = reason;
    return -1;
}

std::atomic<int> successes_left{-1};
std::atomic<int> reason_to_fail{0};

}  // namespace

void floe::test::qnx::fail_sem_init(int successes, int reason) {
    reason_to_fail = reason;
    successes_left = successes;
}

void floe::test::qnx::mend_sem_init() {
    successes_left = -1;
}

extern "C" int sem_init(sem_t* semaphore, int is_shared, unsigned value) noexcept {
    const bool fails = successes_left == 0;
    if (fails && reason_to_fail != EBUSY) return refuse(reason_to_fail);
    if (successes_left >= 0) --successes_left;
    // EBUSY tells of one that is there already.
    std::memcpy(place_of_seal(semaphore), seal, sizeof seal);
    return fails ? refuse(EBUSY) : GLIBC(sem_init)(semaphore, is_shared, value);
}

extern "C" int sem_destroy(sem_t* semaphore) noexcept {
    if (!exists(semaphore)) return refuse(EINVAL);
    std::memset(place_of_seal(semaphore), 0, sizeof seal);
    return 0;
}

extern "C" int sem_post(sem_t* semaphore) noexcept {
    return exists(semaphore) ? GLIBC(sem_post)(semaphore) : refuse(EINVAL);
}

extern "C" int sem_trywait(sem_t* semaphore) noexcept {
    return exists(semaphore) ? GLIBC(sem_trywait)(semaphore) : refuse(EINVAL);
}

extern "C" int sem_timedwait_monotonic(sem_t* semaphore, const timespec* until) {
    const timespec tick = floe::test::qnx::next_tick(*until);
    return exists(semaphore) ? sem_clockwait(semaphore, CLOCK_MONOTONIC, &tick) : refuse(EINVAL);
}
