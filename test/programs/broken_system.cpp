// Preloaded into a program, this breaks the one part of the system that TEST_BROKEN names.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool is_broken(std::string_view part) {
    const char* broken = std::getenv("TEST_BROKEN");
    return broken != nullptr && part == broken;
}

int refuse(int reason) {
    errno = reason;
    return -1;
}

}  // namespace

extern "C" {

int shm_open(const char* name, int flags, mode_t mode) {
    if (is_broken("inodes") && (flags & O_CREAT) == 0) return memfd_create("another", 0);
    return REAL(shm_open)(name, flags, mode);
}

int posix_fallocate64(int descriptor, off64_t offset, off64_t length) {
    return is_broken("growing") ? ENOTSUP : REAL(posix_fallocate64)(descriptor, offset, length);
}

int ftruncate64(int descriptor, off64_t length) noexcept {
    return is_broken("growing") ? refuse(ENOTSUP) : REAL(ftruncate64)(descriptor, length);
}

int pthread_mutexattr_setrobust(pthread_mutexattr_t* attributes, int robust) noexcept {
    return is_broken("owner death") ? 0 : REAL(pthread_mutexattr_setrobust)(attributes, robust);
}

int sem_init(sem_t* semaphore, int is_shared, unsigned value) noexcept {
    return is_broken("semaphores") ? refuse(ENOSYS) : REAL(sem_init)(semaphore, is_shared, value);
}

int fsetxattr(int descriptor, const char* name, const void* value, size_t bytes,
              int flags) noexcept {
    return is_broken("ACLs") ? refuse(ENOTSUP)
                             : REAL(fsetxattr)(descriptor, name, value, bytes, flags);
}

int flock(int descriptor, int operation) noexcept {
    return is_broken("file locks") ? refuse(ENOSYS) : REAL(flock)(descriptor, operation);
}
}
