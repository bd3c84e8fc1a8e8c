#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <cstddef>

#include "support/process.hpp"

namespace floe::test {

/// The futex operation of Linux 5.14, which older headers lack.
inline constexpr unsigned futex_lock_pi2 = 13;

/// From now on `rules` judge every system call of this thread, and of those that it starts.
template <std::size_t Count>
void filter_system_calls(sock_filter (&rules)[Count]) {
    const sock_fprog program{Count, rules};
    verify(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    verify(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

}  // namespace floe::test
