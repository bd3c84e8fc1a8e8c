#pragma once

// The facts and calls in which `linux` and `posix` differ, besides sleeping and `DomainLocks`.

#include <pthread.h>

#include <vector>

#include "base/numbers.hpp"

namespace floe::detail::backend {

extern const char* const name;

/// Where shared-memory objects show in the file system, with a final slash.
#if defined(__QNX__) && !defined(__linux__)  // The tests also take QNX's branches on Linux.
inline constexpr const char* directory = "/dev/shmem/";
#else
inline constexpr const char* directory = "/dev/shm/";
#endif

/// Mutexes are laid out differently by each of these.
#if defined(__GLIBC__)
inline constexpr const char* libc = "glibc";
#elif defined(__QNX__)
inline constexpr const char* libc = "QNX libc";
#elif defined(__BIONIC__)
inline constexpr const char* libc = "bionic";
#else
inline constexpr const char* libc = "musl";
#endif

/// How far each built-in pool may grow, and by default the registry's heap. They can take that much
/// address space, of which 32 bits have little.
#ifdef __QNX__  // Sizing an object takes all its memory at once.
inline constexpr u64 builtin_pool_bytes = u64{32} << 20;
inline constexpr u32 default_registry_mib = 4;
#else
inline constexpr u64 builtin_pool_bytes = u64{sizeof(void*) >= 8 ? 2048 : 128} << 20;
inline constexpr u32 default_registry_mib = sizeof(void*) >= 8 ? 512 : 128;
#endif

/// Gives memory to the bytes from `from` to `to` of an object that may grow to `length`, and never
/// shrinks it. Returns an `errno` value.
int commit(int descriptor, u64 from, u64 to, u64 length) noexcept;

/// The unit in which an object can give memory back. 0 if it cannot.
u64 return_unit() noexcept;

/// Gives back the memory of the bytes from `from` to `to`, which must be committed again before
/// they are touched. The object keeps its size.
void punch(int descriptor, u64 from, u64 to) noexcept;

/// Returns the memory of an object that cannot be unlinked.
void discard(int descriptor, u64 size) noexcept;

/// Keeps a thread on these CPUs. Returns an `errno` value.
int pin(pthread_t thread, const std::vector<unsigned>& cpus) noexcept;

}  // namespace floe::detail::backend
