#include "platform/backend.hpp"

#include <fcntl.h>

#include <cerrno>

#include "platform/process.hpp"

namespace floe::detail::backend {

const char* const name = "linux";

// A pool ends where its memory ends. So it has no hole, which would raise SIGBUS in a full
// tmpfs and which `mlockall` would fill.
int commit(int descriptor, u64 from, u64 to, u64 /*length*/) noexcept {
    // On older kernels any signal undoes the call, so a fast timer could starve it.
    const SignalsBlocked uninterrupted;
    int status = EINTR;
    while (status == EINTR) {
        status =
            posix_fallocate(descriptor, static_cast<off_t>(from), static_cast<off_t>(to - from));
    }
    return status;
}

// The size stays, so that an inspector who still maps the object reads zeros and does not fault.
void discard(int descriptor, u64 size) noexcept {
    fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(align_up(size, 1 << 16)));
}

int pin(pthread_t thread, const std::vector<unsigned>& cpus) noexcept {
    cpu_set_t set{};
    for (const unsigned cpu : cpus) CPU_SET(cpu, &set);
    return pthread_setaffinity_np(thread, sizeof set, &set);
}

}  // namespace floe::detail::backend
