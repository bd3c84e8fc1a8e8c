#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "selftest.hpp"

namespace selftest {

/// A shared-memory object for a probe. Its mappings last until the probe's process ends.
class Object {
public:
    static constexpr std::size_t page = 1 << 16;

    Object() : descriptor_(open(O_CREAT | O_EXCL)) {}
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object() { unlink(); }

    static std::string name() { return "/floe-" + domain().domain; }
    static void unlink() { shm_unlink(name().c_str()); }
    static int open(int flags = 0) {
        const int descriptor = shm_open(name().c_str(), O_RDWR | flags, 0600);
        require_success(descriptor < 0 ? errno : 0, "shm_open",
                        "it takes a free descriptor, and the right to write to " SHM_DIRECTORY);
        return descriptor;
    }

    int descriptor() const { return descriptor_; }

    /// Grows it to `pages`, and maps it whole as an array of `T`.
    template <class T>
    T* map(std::size_t pages = 1) const {
        require_success(grow(descriptor_, pages * page), "growing an object",
                        SHM_DIRECTORY " must have room, and on Linux be a tmpfs (CONFIG_TMPFS)");
        void* data =
            mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
        require_success(data == MAP_FAILED ? errno : 0, "mmap", "floe needs shared mappings");
        return static_cast<T*>(data);
    }

private:
    int descriptor_;
};

}  // namespace selftest
