#pragma once

// What services and clients have in common.

#include <optional>

#include "runtime/inbox.hpp"

namespace floe::ros {

/// It comes before the CDR of each request and response.
struct Envelope {
    Id client = 0;
    std::int64_t sequence = 0;  ///< The request's number at that client, from 1.
    std::int64_t sent_at = 0;   ///< As `wall_time` gives it.
};

/// Says which request a message is, or answers.
struct CallInfo {
    Envelope envelope;
    Call call;  ///< floe's way back to the client.
};

/// How many seats a service's name has.
inline constexpr std::uint64_t most_seats = 1024;

inline SampleType call_type(const MessageType& type) {
    SampleType bytes = sample_type<std::byte[]>();
    bytes.encoding = {"ros2-call", type.name()};
    return bytes;
}

inline std::size_t call_size(const MessageType& type, const void* message) {
    return sizeof(Envelope) + serialized_size(type, message);
}

inline void fill_call(CallLoan<std::byte[]>& loan, const Envelope& envelope,
                      const MessageType& type, const void* message) {
    std::memcpy(loan.data(), &envelope, sizeof envelope);
    serialize(type, message, {loan.data() + sizeof envelope, loan.size() - sizeof envelope});
}

/// The next request or response that can be read.
inline std::optional<CallInfo> take_call(Inbox& inbox, const MessageType& type, void* message) {
    while (const auto in = inbox.take()) {
        try {
            CallInfo info{{}, in->call};
            if (in->bytes.size() < sizeof(Envelope)) throw Malformed("it has no header");
            std::memcpy(static_cast<void*>(&info.envelope), in->bytes.data(), sizeof(Envelope));
            deserialize(type,
                        {in->bytes.data() + sizeof(Envelope), in->bytes.size() - sizeof(Envelope)},
                        message);
            return info;
        } catch (const Malformed& error) {
            inbox.reject(error.what());
        }
    }
    return std::nullopt;
}

}  // namespace floe::ros
