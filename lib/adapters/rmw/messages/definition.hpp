#pragma once

#include <floe/type.hpp>

#include "messages/message_type.hpp"

namespace floe::ros {

/// The type in the language of .msg files, followed by each type in it, as a bag has that. It lacks
/// constants, defaults and comments, which introspection does not know.
std::string definition_of(const MessageType& type);

/// Bytes of CDR with that definition, for tools.
SampleType serialized_type(const MessageType& type);

}  // namespace floe::ros
