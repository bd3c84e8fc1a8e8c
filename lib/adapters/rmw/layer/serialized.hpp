#pragma once

#include <rmw/convert_rcutils_ret_to_rmw_ret.h>

#include "layer/boundary.hpp"

namespace floe::ros {

inline MessageType type_of(const rosidl_message_type_support_t* support) {
    return MessageType(given(support, "type support"));
}

inline Bytes bytes_of(const rmw_serialized_message_t* message) {
    const std::uint8_t* buffer = given(message, "serialized message").buffer;
    return {reinterpret_cast<const std::byte*>(buffer),
            buffer != nullptr ? message->buffer_length : 0};
}

/// Gives it that length, and returns its bytes.
inline std::byte* resize(rmw_serialized_message_t& message, std::size_t size) {
    if (message.buffer_capacity < size)
        succeed(rmw_convert_rcutils_ret_to_rmw_ret(rmw_serialized_message_resize(&message, size)));
    message.buffer_length = size;
    return reinterpret_cast<std::byte*>(message.buffer);
}

}  // namespace floe::ros
