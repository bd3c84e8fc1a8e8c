#pragma once

// An iceoryx chunk is a floe slice of bytes:
//
//     user header | padding | payload_offset | payload
//
// With no user header it is just the payload, so that it needs no more of a pool than in iceoryx.
// What the C program holds as an `iox_chunk_header_t*` is the payload's address.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "floe/call.hpp"

namespace floe::iox {

/// The element of the slices. It gives them a type of their own.
struct ChunkByte {
    std::byte value;
};

/// floe's user header for a topic's chunks, which takes no room in a pool.
struct alignas(8) ChunkHeader {
    std::uint8_t has_history;  ///< Whether its publisher keeps any.
    std::uint8_t has_user_header;
    /// 0, or for a chunk that was published while not offered: the history request that reaches it.
    std::uint16_t age;
    std::uint32_t payload_offset;
};
FLOE_FIELDS(ChunkHeader, has_history, has_user_header, age, payload_offset);

}  // namespace floe::iox

template <>
struct floe::TypeTraits<floe::iox::ChunkByte> {
    static constexpr const char* name = "iceoryx.chunk";
    using DescribedAs = std::byte;
};
template <>
struct floe::TypeTraits<floe::iox::ChunkHeader> {
    static constexpr const char* name = "iceoryx.header";
};

namespace floe::iox {

using Bytes = ChunkByte[];
using ChunkLoan = Loan<Bytes, ChunkHeader>;
using ChunkSample = Sample<Bytes, ChunkHeader>;

/// What a loan asks for.
struct ChunkShape {
    std::uint32_t payload_size;
    std::uint32_t payload_alignment;
    std::uint32_t header_size = 0;
    std::uint32_t header_alignment = 1;

    /// The length of a slice that holds it wherever that lies. None if iceoryx refuses the shape.
    std::optional<std::size_t> bytes() const noexcept;
    /// Lays it out in such a slice, and returns the payload's offset.
    std::uint32_t lay_out(ChunkByte* slice) const noexcept;
};

/// The payload at `offset`, or null if the slice has none there.
const void* checked_payload(const ChunkByte* slice, std::size_t size,
                            std::uint32_t offset) noexcept;

/// For a chunk that has a user header. As in C, the caller restores constness. Null gives null.
void* user_header_of(const void* payload) noexcept;

}  // namespace floe::iox
