#include "platform/backend.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "platform/process.hpp"

namespace floe::detail::backend {

const char* const name = "linux";

// Touching a hole would allocate it too, but raise SIGBUS in a full tmpfs.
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

u64 return_unit() noexcept {
    return static_cast<u64>(sysconf(_SC_PAGESIZE));
}

void punch(int descriptor, u64 from, u64 to) noexcept {
    fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(from),
              static_cast<off_t>(to - from));
}

// The size stays, so that an inspector who still maps the object reads zeros and does not fault.
void discard(int descriptor, u64 size) noexcept {
    punch(descriptor, 0, align_up(size, 1 << 16));
}

int pin(pthread_t thread, const std::vector<unsigned>& cpus) noexcept {
    cpu_set_t set{};
    for (const unsigned cpu : cpus) CPU_SET(cpu, &set);
    return pthread_setaffinity_np(thread, sizeof set, &set);
}

}  // namespace floe::detail::backend
