#pragma once

#include <cstddef>

namespace floe::test {

/// How many mutexes this thread has locked, in the library or in a test.
std::size_t locks_taken();

/// From now on `pthread_mutex_clocklock` takes any time for the wall clock's, as in glibc 2.31.
void make_clocklock_ignore_its_clock();

}  // namespace floe::test
