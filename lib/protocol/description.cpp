#include "protocol/description.hpp"

#include <cstring>

namespace floe::detail {
namespace {

std::optional<SampleType> load_type(const Heap& heap, const EndpointRecord& endpoint,
                                    std::size_t index) {
    const Block block = endpoint.types.load();
    if (block.bytes() > most_types_bytes) return std::nullopt;
    auto types = decode_types(load_bytes(heap, block));
    if (!types || index >= types->size()) return std::nullopt;
    return std::move((*types)[index]);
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

std::optional<Pattern> pattern_of(const Heap& heap, const EndpointRecord& endpoint) {
    const Block block = endpoint.attributes.load();
    if (endpoint.topic_kind() != TopicKind::pattern || block.bytes() > most_pattern_bytes)
        return {};
    return decode_pattern(load_bytes(heap, block));
}

}  // namespace floe::detail
