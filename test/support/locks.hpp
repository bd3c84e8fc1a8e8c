#pragma once

#include <cstddef>

namespace floe::test {

/// How many mutexes this thread has locked, in the library or in a test.
std::size_t locks_taken();

}  // namespace floe::test
