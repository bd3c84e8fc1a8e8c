#pragma once

// What clients and servers agree on. floe's own services never drop a message and end each request
// with a last response. iceoryx's do neither, so they are built from topics:
//
//     S/I/E/server        an exclusive publisher that sends nothing, offered while the server is
//     S/I/E/requests      all clients publish, the server subscribes
//     S/I/E/responses/N   the server publishes, the client with the address N subscribes

#include <string>
#include <string_view>

#include "chunk.hpp"
#include "inbox.hpp"
#include "names.hpp"
#include "outbox.hpp"

namespace floe::iox {

/// The user header of each request and response.
struct CallHeader {
    std::uint64_t client;  ///< Its address.
    std::int64_t sequence = 0;
    std::uint8_t version = 1;
    std::uint8_t server_error = 0;
};

inline CallHeader* call_header_of(const void* payload) noexcept {
    return static_cast<CallHeader*>(user_header_of(header_of_payload(payload)));
}

inline iox_AllocationResult loan_call(Outbox& outbox, const CallHeader& header, std::uint32_t size,
                                      std::uint32_t alignment, void*& payload) noexcept {
    const iox_AllocationResult result =
        outbox.loan({size, alignment, sizeof(CallHeader), alignof(CallHeader)}, payload);
    if (result == AllocationResult_SUCCESS) *call_header_of(payload) = header;
    return result;
}

/// The two policies of one side. A server's are the version of its publisher's type, and a
/// client's are the low bits of its address.
struct Terms {
    static constexpr unsigned width = 2;

    static Terms from_bits(std::uint64_t bits) noexcept {
        return {(bits & 1) != 0, (bits & 2) != 0};
    }
    std::uint32_t bits() const noexcept { return (blocks ? 1U : 0U) | (waits ? 2U : 0U); }

    /// A queue that blocks needs a peer that waits.
    bool suit(Terms peer) const noexcept {
        return (!blocks || peer.waits) && (!peer.blocks || waits);
    }

    bool blocks;  ///< Its full queue holds the peer back.
    bool waits;   ///< It lets the peer's full queue hold it back.
};

/// For the queue of requests or responses of the side with these terms.
inline Inbox::Settings call_queue(Terms own, std::uint32_t capacity) noexcept {
    Inbox::Settings settings{{own.blocks, capacity}};
    settings.user_header = sizeof(CallHeader);
    return settings;
}

inline constexpr const char* server_type_name = "iceoryx.server";
inline constexpr std::string_view server_suffix = "/server";

inline std::string server_topic(const Service& service) {
    return service.topic() + std::string(server_suffix);
}

inline std::string request_topic(const Service& service) {
    return service.topic() + "/requests";
}

/// A client's address follows.
inline std::string response_prefix(const Service& service) {
    return service.topic() + "/responses/";
}

}  // namespace floe::iox
