#pragma once

#include <cstddef>
#include <memory>

#include "format/ring.hpp"

namespace floe::detail {

/// Private memory for an endpoint's small samples: its loans, or its copies of what it has taken.
/// Each payload starts a cache line, as in a chunk, and its user header lies before that.
class SmallBuffers {
public:
    /// A publisher's must be `zeroed`, so that no byte of this process's heap is ever published.
    SmallBuffers(u32 count, bool zeroed)
        : buffers_(zeroed ? new Buffer[count]() : new Buffer[count]) {}

    std::byte* payload(u32 index) const noexcept { return buffers_[index].bytes + small_alignment; }

private:
    struct alignas(small_alignment) Buffer {
        std::byte bytes[small_alignment + max_copied_size];
    };

    std::unique_ptr<Buffer[]> buffers_;
};

}  // namespace floe::detail
