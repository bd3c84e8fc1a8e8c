#pragma once

// Stand-ins for functions of glibc, which differ from it as QNX's are known to. Every program of
// the imitation build links them. They show that floe copes with those differences, and no more.

#include <dlfcn.h>

#include <ctime>

namespace floe::test::qnx {

/// Stops this process's clocks for good, as if the next tick never came.
void freeze_clock();

/// In this process, `sem_init` succeeds so many more times, and then fails with `reason`: once
/// for `EBUSY`, and else until it is mended.
void fail_sem_init(int successes, int reason);
void mend_sem_init();

/// The time of the first tick that is not before `time`.
timespec next_tick(timespec time);

}  // namespace floe::test::qnx

/// glibc's own `function`.
#define GLIBC(function)                                                           \
    [] {                                                                          \
        static const auto own =                                                   \
            reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
        return own;                                                               \
    }()
