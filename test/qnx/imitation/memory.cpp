// An object takes its memory when it is sized, and cannot be mapped past its end. Meson asks for
// 64-bit offsets, so these are the names that programs call.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "imitation.hpp"

extern "C" int ftruncate64(int descriptor, off64_t length) noexcept {
    struct stat facts {};
    if (fstat(descriptor, &facts) != 0) return -1;
    if (length <= facts.st_size) return GLIBC(ftruncate64)(descriptor, length);
    if (fallocate(descriptor, 0, 0, length) == 0) return 0;
    if (errno == ENOSPC) errno = ENOMEM;
    return -1;
}

extern "C" void* mmap64(void* address, size_t length, int protection, int flags, int descriptor,
                        off64_t offset) noexcept {
    if (struct stat facts{}; descriptor >= 0 && fstat(descriptor, &facts) == 0 &&
                             offset + static_cast<off64_t>(length) > facts.st_size) {
        errno = ENXIO;
        return MAP_FAILED;
    }
    return GLIBC(mmap64)(address, length, protection, flags, descriptor, offset);
}
