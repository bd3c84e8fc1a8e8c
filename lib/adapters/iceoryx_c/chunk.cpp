#include "chunk.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "api.hpp"

namespace floe::iox {
namespace {

constexpr std::uint64_t word_size = sizeof(ChunkWord);
constexpr std::ptrdiff_t chunk_header_size = sizeof(ChunkHeader);

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) noexcept {
    return (value + step - 1) & ~(step - 1);
}

constexpr bool is_alignment(std::uint32_t value) noexcept {
    return (value & (value - 1)) == 0;  // iceoryx takes 0 for 1.
}

/// Where the payload starts unless it needs padding.
constexpr std::uint64_t least_offset(std::uint32_t user_header_size) noexcept {
    if (user_header_size == 0) return sizeof(ChunkHeader);
    return round_up(sizeof(ChunkHeader) + std::uint64_t{user_header_size} + 4, word_size);
}

void* moved(const void* pointer, std::ptrdiff_t bytes) noexcept {
    if (pointer == nullptr) return nullptr;
    return const_cast<std::byte*>(static_cast<const std::byte*>(pointer)) + bytes;
}

std::uint32_t offset_before(const void* payload) noexcept {
    std::uint32_t offset = 0;
    std::memcpy(&offset, static_cast<const std::byte*>(payload) - sizeof offset, sizeof offset);
    return offset;
}

}  // namespace

std::optional<std::size_t> ChunkShape::words() const noexcept {
    if (!is_alignment(payload_alignment) || !is_alignment(header_alignment) ||
        header_alignment > alignof(ChunkHeader) ||
        (header_size & (std::max(header_alignment, 1U) - 1)) != 0) {
        return std::nullopt;
    }
    const std::uint64_t padding = std::max<std::uint64_t>(payload_alignment, word_size) - word_size;
    const std::uint64_t size = least_offset(header_size) + padding + payload_size;
    if (size > std::numeric_limits<std::uint32_t>::max()) return std::nullopt;
    return static_cast<std::size_t>(round_up(size, word_size) / word_size);
}

void* ChunkShape::lay_out(const ChunkLoan& loan, bool has_history) const noexcept {
    const auto start = reinterpret_cast<std::uintptr_t>(loan.data());
    const auto offset = static_cast<std::uint32_t>(
        round_up(start + least_offset(header_size), std::max(payload_alignment, 1U)) - start);
    loan[0].bytes = {has_history, 0, offset};
    std::byte* payload = reinterpret_cast<std::byte*>(loan.data()) + offset;
    std::memcpy(payload - sizeof offset, &offset, sizeof offset);
    return payload;
}

const void* checked_payload(const ChunkSample& sample) noexcept {
    if (sample.empty()) return nullptr;
    const std::uint32_t offset = sample[0].bytes.payload_offset;
    if (offset < sizeof(ChunkHeader) || offset > sample.size() * word_size) return nullptr;
    const std::byte* payload = reinterpret_cast<const std::byte*>(sample.data()) + offset;
    return offset_before(payload) == offset ? payload : nullptr;
}

ChunkHeader* header_of_payload(const void* payload) noexcept {
    if (payload == nullptr) return nullptr;
    return static_cast<ChunkHeader*>(
        moved(payload, -static_cast<std::ptrdiff_t>(offset_before(payload))));
}

ChunkHeader* header_of_user_header(const void* user_header) noexcept {
    return static_cast<ChunkHeader*>(moved(user_header, -chunk_header_size));
}

void* payload_of(const void* header) noexcept {
    if (header == nullptr) return nullptr;
    const std::uint32_t offset = static_cast<const ChunkHeader*>(header)->payload_offset;
    return moved(header, static_cast<std::ptrdiff_t>(offset));
}

void* user_header_of(const void* header) noexcept {
    return moved(header, chunk_header_size);
}

}  // namespace floe::iox

using namespace floe::iox;

void* iox_chunk_header_to_user_payload(iox_chunk_header_t* header) {
    return payload_of(header);
}

const void* iox_chunk_header_to_user_payload_const(const iox_chunk_header_t* header) {
    return payload_of(header);
}

void* iox_chunk_header_to_user_header(iox_chunk_header_t* header) {
    return user_header_of(header);
}

const void* iox_chunk_header_to_user_header_const(const iox_chunk_header_t* header) {
    return user_header_of(header);
}

iox_chunk_header_t* iox_chunk_header_from_user_payload(void* payload) {
    return reinterpret_cast<iox_chunk_header_t*>(header_of_payload(payload));
}

const iox_chunk_header_t* iox_chunk_header_from_user_payload_const(const void* payload) {
    return reinterpret_cast<const iox_chunk_header_t*>(header_of_payload(payload));
}
