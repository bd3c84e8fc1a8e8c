#include "protocol/description.hpp"

#include <cstring>

#include "format/encoding.hpp"

namespace floe::detail {
namespace {

std::optional<SampleType> load_type(const Heap& heap, const EndpointRecord& endpoint,
                                    std::size_t index) {
    auto types = decode_types(load_bytes(heap, endpoint.types.load()));
    if (!types || index >= types->size()) return std::nullopt;
    return std::move((*types)[index]);
}

const char* fault_in(const TypeInfo& type) noexcept {
    if (type.name.size() > TypeInfo::max_name_length || type.name.find('\0') != std::string::npos) {
        return "a type's name may have 512 bytes and no NUL; name it with floe::TypeTraits";
    }
    if (type.alignment == 0 || type.alignment > max_alignment ||
        (type.alignment & (type.alignment - 1)) != 0) {
        return "a type's alignment must be a power of two up to 4096";
    }
    return type.size > PoolConfig::max_size ? "a type's size may be 1 TiB at most" : nullptr;
}

}  // namespace

// The stores release and the loads acquire, so that a reader who sees any later use of a block also
// sees that its entry was vacated. A block ends on a granule, so both may use whole words.

std::string load_bytes(const Heap& heap, Block block, u32 start) {
    const auto* words = heap.find<Atomic<u64>>(block, 0);
    std::string bytes(words != nullptr ? block.bytes() - std::min(start, block.bytes()) : 0, '\0');
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
        const u64 word = words[(start + at) / sizeof word].load(acquire);
        std::memcpy(&bytes[at], &word, std::min(sizeof word, bytes.size() - at));
    }
    return bytes;
}

void store_bytes(const Heap& heap, Block block, std::string_view bytes) noexcept {
    auto* words = heap.find<Atomic<u64>>(block, 0);
    for (std::size_t at = 0; words != nullptr && at < bytes.size(); at += sizeof(u64)) {
        u64 word = 0;
        bytes.copy(reinterpret_cast<char*>(&word), sizeof word, at);
        words[at / sizeof word].store(word, release);
    }
}

std::optional<SampleType> carried_type(const Heap& heap, const EndpointRecord& endpoint) {
    return load_type(heap, endpoint, 0);
}

std::optional<SampleType> sent_type(const Heap& heap, const EndpointRecord& endpoint) {
    return load_type(heap, endpoint, 1);
}

const char* find_fault(const SampleType& type) noexcept {
    if (type.payload.size == 0) return "a payload's size must be at least 1";
    if (type.header.size > 0xffffffff) return "a user header must be smaller than 4 GiB";
    const char* fault = fault_in(type.payload);
    return fault != nullptr ? fault : fault_in(type.header);
}

}  // namespace floe::detail
