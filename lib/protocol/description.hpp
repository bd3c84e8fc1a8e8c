#pragma once

// Reading what an endpoint says of itself. Without the registry mutex the blocks may be reused
// meanwhile, so check afterwards that the entry has the same tenant.

#include <optional>
#include <string>
#include <vector>

#include "format/encoding.hpp"
#include "protocol/tables.hpp"

namespace floe::detail {

/// The block's bytes from `start` on, which must be a multiple of 8. Empty if it is not there.
std::string load_bytes(const Heap& heap, Block block, u32 start = 0);
/// The reverse, for a block that nobody else uses yet.
void store_bytes(const Heap& heap, Block block, std::string_view bytes) noexcept;

inline std::string name_of(const Heap& heap, const EndpointRecord& endpoint) {
    return load_bytes(heap, endpoint.topic.load(), sizeof(TopicRecord));
}

inline bool is_at(const Heap& heap, const EndpointRecord& endpoint, const Address& address) {
    return endpoint.topic_kind() == address.kind && name_of(heap, endpoint) == address.name;
}

/// What it carries. None if it accepts any type, or something has overwritten its own.
std::optional<SampleType> carried_type(const Heap& heap, const EndpointRecord& endpoint);
/// What a server or client sends in return.
std::optional<SampleType> sent_type(const Heap& heap, const EndpointRecord& endpoint);
/// None if it is no pattern, or something has overwritten it.
std::optional<Pattern> pattern_of(const Heap& heap, const EndpointRecord& endpoint);

}  // namespace floe::detail
