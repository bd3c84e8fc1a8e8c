#pragma once

// What clients and servers agree on. They are floe's own `QueueClient` and `Server`, with chunks as
// requests and responses.

#include <string>

#include "chunk.hpp"
#include "inbox.hpp"

namespace floe::iox {

/// iceoryx's user header of each request and response. It starts the chunk.
struct CallHeader {
    std::int64_t sequence;
    std::uint32_t payload_offset;
    std::uint8_t version;
    std::uint8_t server_error;
};

inline CallHeader* call_header_of(const void* payload) noexcept {
    return static_cast<CallHeader*>(user_header_of(payload));
}

inline ChunkShape call_shape(std::uint32_t size, std::uint32_t alignment) noexcept {
    return {size, alignment, sizeof(CallHeader), alignof(CallHeader)};
}

/// Writes the header of a request or response, and returns its payload.
inline void* lay_out_call(const ChunkShape& shape, ChunkByte* slice,
                          std::int64_t sequence) noexcept {
    const std::uint32_t offset = shape.lay_out(slice);
    ::new (static_cast<void*>(slice)) CallHeader{sequence, offset, 1, 0};
    return slice + offset;
}

inline Result<Received> received_call(Result<Request<Bytes>>&& taken) noexcept {
    if (!taken) return taken.error();
    const bool has_header = taken->size() >= sizeof(CallHeader);
    const std::uint32_t offset =
        has_header ? reinterpret_cast<const CallHeader*>(taken->data())->payload_offset : 0;
    const void* payload = offset > sizeof(CallHeader)
                              ? checked_payload(taken->data(), taken->size(), offset)
                              : nullptr;
    return Received{payload, {}, std::move(*taken)};
}

/// The two policies of one side. Peers read them from its attributes.
struct Terms {
    static Terms from_attributes(const std::string& text) noexcept {
        return {text.find("blocks") != std::string::npos, text.find("waits") != std::string::npos};
    }
    std::string attributes() const {
        return std::string(blocks ? "blocks" : "discards") + (waits ? " waits" : " hurries");
    }

    /// A queue that blocks needs a peer that waits.
    bool suit(Terms peer) const noexcept {
        return (!blocks || peer.waits) && (!peer.blocks || waits);
    }

    bool blocks;  ///< Its full queue holds the peer back.
    bool waits;   ///< It lets the peer's full queue hold it back.
};

}  // namespace floe::iox
