#include "platform/backend.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace floe::detail::backend {

const char* const name = "posix";

// Everyone sets the same full length, since two who set different ones could shrink the object.
int commit(int descriptor, u64 /*from*/, u64 /*to*/, u64 length) noexcept {
    struct stat facts {};
    if (fstat(descriptor, &facts) != 0) return errno;
    if (static_cast<u64>(facts.st_size) >= length) return 0;
    while (ftruncate(descriptor, static_cast<off_t>(length)) != 0) {
        if (errno != EINTR) return errno;
    }
    return 0;
}

u64 return_unit() noexcept {
    return 0;
}

void punch(int /*descriptor*/, u64 /*from*/, u64 /*to*/) noexcept {}

void discard(int descriptor, u64 /*size*/) noexcept {
    [[maybe_unused]] const int best_effort = ftruncate(descriptor, 0);
}

int pin(pthread_t /*thread*/, const std::vector<unsigned>& /*cpus*/) noexcept {
    return ENOSYS;
}

}  // namespace floe::detail::backend
