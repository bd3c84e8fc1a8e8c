#pragma once

// ROS 2's serialized form: plain CDR. After a header of four bytes come the fields in order, each
// number aligned to its size. A sequence or a string has a 32-bit length before it, and a string a
// NUL after it. A wide character takes 32 bits, and a wide string has no NUL.

#include <cstddef>

#include <floe/parts.hpp>

#include "messages/message_type.hpp"

namespace floe::ros {

using Bytes = Span<const std::byte>;

inline constexpr std::size_t cdr_header_size = 4;
/// The header's second byte, for this machine's byte order.
inline constexpr std::byte cdr_byte_order{__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 1 : 0};
/// Only an IDL file can ask for one. It is stored as this machine has it.
inline constexpr std::size_t cdr_long_double_size = 16;

/// Throws, with the field's name, at a string or a sequence that is longer than its bound.
std::size_t serialized_size(const MessageType& type, const void* message);

/// `out` must have that size.
void serialize(const MessageType& type, const void* message, Span<std::byte> out);

/// Overwrites an initialised message. The bytes may be anything, and may change meanwhile. Throws
/// `Malformed`, and then the message is valid but has any values.
void deserialize(const MessageType& type, Bytes in, void* message);

}  // namespace floe::ros
