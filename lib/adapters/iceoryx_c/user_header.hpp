#pragma once

// iceoryx finds a chunk's user header from the payload's address alone, and gives null if there is
// none. Here a payload without one starts a cache line, and the bytes before it are not its own. So
// the process keeps a list of the few payloads that have a user header and start a cache line too.
// It has no lock, since every thread uses it, and `exit` in a signal handler does.

#include <atomic>
#include <memory>

namespace floe::iox {

struct Unlist {
    void operator()(std::atomic<const void*>* place) const noexcept { place->store(nullptr); }
};
using UserHeaderNote = std::unique_ptr<std::atomic<const void*>, Unlist>;

/// For a chunk that has a user header. Keep the note for as long as the C program has the chunk.
UserHeaderNote note_user_header(const void* payload) noexcept;

/// For a chunk that the C program has, or null.
bool has_user_header(const void* payload) noexcept;

}  // namespace floe::iox
