#pragma once

#include <functional>

namespace selftest {

/// From now on a signal that would end this program ends the running `run_in_group` instead.
void catch_interrupts();
/// The signal that was caught, or 0.
int interrupt();

/// Runs `body` in a process group of its own, none of which is left afterwards. Returns its status
/// as `waitpid` gives it.
int run_in_group(const std::function<void()>& body);

}  // namespace selftest
