#include "chunk.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "api.hpp"
#include "user_header.hpp"

namespace floe::iox {
namespace {

/// What every slice is aligned to, since its floe header is.
constexpr std::uint32_t slice_alignment = 8;
static_assert(alignof(ChunkHeader) == slice_alignment && alignof(Call) == slice_alignment);

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) noexcept {
    return (value + step - 1) & ~(step - 1);
}

constexpr bool is_alignment(std::uint32_t value) noexcept {
    return (value & (value - 1)) == 0;  // iceoryx takes 0 for 1.
}

/// Where the payload starts unless it needs padding.
constexpr std::uint64_t least_offset(std::uint32_t user_header_size) noexcept {
    return user_header_size == 0 ? 0 : user_header_size + std::uint64_t{sizeof(std::uint32_t)};
}

std::uint32_t offset_before(const void* payload) noexcept {
    std::uint32_t offset = 0;
    std::memcpy(&offset, static_cast<const std::byte*>(payload) - sizeof offset, sizeof offset);
    return offset;
}

}  // namespace

std::optional<std::size_t> ChunkShape::bytes() const noexcept {
    if (!is_alignment(payload_alignment) || !is_alignment(header_alignment) ||
        header_alignment > slice_alignment ||
        (header_size & (std::max(header_alignment, 1U) - 1)) != 0) {
        return std::nullopt;
    }
    const std::uint32_t given = std::clamp(payload_alignment, 1U, slice_alignment);
    // An empty payload at a chunk's end would have the address of the next chunk's.
    std::uint64_t size = round_up(least_offset(header_size), given) + std::max(payload_size, 1U);
    if (payload_alignment > slice_alignment) {
        // A copy of the slice might need other padding, so it must be too long to be copied.
        size = std::max<std::uint64_t>(size + payload_alignment - given, max_copied_size + 1);
    }
    constexpr std::uint32_t iceoryx_header = 40;  // It must fit in 32 bits along with the rest.
    if (size > std::numeric_limits<std::uint32_t>::max() - iceoryx_header) return std::nullopt;
    return static_cast<std::size_t>(size);
}

std::uint32_t ChunkShape::lay_out(ChunkByte* slice) const noexcept {
    const auto start = reinterpret_cast<std::uintptr_t>(slice);
    const auto offset = static_cast<std::uint32_t>(
        round_up(start + least_offset(header_size), std::max(payload_alignment, 1U)) - start);
    if (offset != 0) std::memcpy(slice + offset - sizeof offset, &offset, sizeof offset);
    return offset;
}

const void* checked_payload(const ChunkByte* slice, std::size_t size,
                            std::uint32_t offset) noexcept {
    if (offset == 0) return slice;
    if (offset < sizeof offset || offset > size) return nullptr;
    return offset_before(slice + offset) == offset ? slice + offset : nullptr;
}

void* user_header_of(const void* payload) noexcept {
    if (payload == nullptr) return nullptr;
    return const_cast<std::byte*>(static_cast<const std::byte*>(payload)) - offset_before(payload);
}

}  // namespace floe::iox

using namespace floe::iox;

void* iox_chunk_header_to_user_payload(iox_chunk_header_t* header) {
    return header;
}

const void* iox_chunk_header_to_user_payload_const(const iox_chunk_header_t* header) {
    return header;
}

void* iox_chunk_header_to_user_header(iox_chunk_header_t* header) {
    return has_user_header(header) ? user_header_of(header) : nullptr;
}

const void* iox_chunk_header_to_user_header_const(const iox_chunk_header_t* header) {
    return has_user_header(header) ? user_header_of(header) : nullptr;
}

iox_chunk_header_t* iox_chunk_header_from_user_payload(void* payload) {
    return static_cast<iox_chunk_header_t*>(payload);
}

const iox_chunk_header_t* iox_chunk_header_from_user_payload_const(const void* payload) {
    return static_cast<const iox_chunk_header_t*>(payload);
}
