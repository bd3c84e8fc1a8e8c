#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace floe::detail {

/// Private memory that holds zeros, and on Linux takes pages only where it is written. Unlike a
/// large allocation from the heap, it leaves nothing behind.
class ZeroPages {
public:
    /// Throws `std::bad_alloc`.
    explicit ZeroPages(std::size_t bytes)
        : start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)),
          bytes_(bytes) {
        if (start_ == MAP_FAILED) throw std::bad_alloc();
    }
    ZeroPages(const ZeroPages&) = delete;
    ZeroPages& operator=(const ZeroPages&) = delete;
    ~ZeroPages() { munmap(start_, bytes_); }

    unsigned char* data() const noexcept { return static_cast<unsigned char*>(start_); }

private:
    void* start_;
    std::size_t bytes_;
};

}  // namespace floe::detail
