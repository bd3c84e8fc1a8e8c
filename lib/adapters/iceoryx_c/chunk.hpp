#pragma once

// An iceoryx chunk inside a floe slice. Each part can be found from any other's address:
//
//     ChunkHeader | user header | padding | payload_offset again | payload
//
// With nothing between them, the header's own last field is the copy before the payload.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "floe/publisher.hpp"
#include "floe/subscriber.hpp"

namespace floe::iox {

struct alignas(8) ChunkHeader {
    std::uint16_t has_history;  ///< Whether its publisher keeps any.
    /// 0, or for a chunk that was published while not offered: the history request that reaches it.
    std::uint16_t age;
    std::uint32_t payload_offset;
};
static_assert(sizeof(ChunkHeader) == 8 && offsetof(ChunkHeader, payload_offset) == 4);

/// The element of the slices. It gives them a type of their own, and the header its alignment.
struct ChunkWord {
    ChunkHeader bytes;
};

}  // namespace floe::iox

template <>
struct floe::TypeTraits<floe::iox::ChunkWord> {
    static constexpr const char* name = "iceoryx.chunk";
    static constexpr std::uint32_t version = 1;
};

namespace floe::iox {

using ChunkLoan = Loan<ChunkWord[]>;
using ChunkSample = Sample<ChunkWord[]>;

/// What a loan asks for.
struct ChunkShape {
    std::uint32_t payload_size;
    std::uint32_t payload_alignment;
    std::uint32_t header_size = 0;
    std::uint32_t header_alignment = 1;

    /// The length of a slice that holds it wherever that lies. None if iceoryx refuses the shape.
    std::optional<std::size_t> words() const noexcept;
    /// Writes the header into such a slice, and returns the payload.
    void* lay_out(const ChunkLoan& loan, bool has_history) const noexcept;
};

/// The payload, or null if the header does not describe this slice.
const void* checked_payload(const ChunkSample& sample) noexcept;

// As in C, these take either constness, and the caller restores it. Null gives null.
ChunkHeader* header_of_payload(const void* payload) noexcept;
ChunkHeader* header_of_user_header(const void* user_header) noexcept;
void* payload_of(const void* header) noexcept;
void* user_header_of(const void* header) noexcept;

}  // namespace floe::iox
