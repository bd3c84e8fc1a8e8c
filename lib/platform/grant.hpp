#pragma once

#include <sys/types.h>

#include <string>

#include "floe/result.hpp"
#include "format/encoding.hpp"
#include "platform/objects.hpp"

namespace floe::detail {

/// What a process may do with an object.
enum class Rights : u8 { none, read, write };

/// Gives the object exactly these rights, and one of the writers as its group. Only root and that
/// group's members can do so, which is how others know later that a writer made it.
Result<void> apply(const Grant& grant, int descriptor, const std::string& name);

/// Refuses what floe cannot have made: a link, a directory, a pipe, or another user's object that
/// is private or open to everyone.
Result<void> check_plausible(const FileFacts& facts, const std::string& name);

/// Refuses an object that was made neither by this user, nor by root, nor by one of the writers.
Result<void> check_maker(const FileFacts& facts, const Grant& grant, const std::string& name);

}  // namespace floe::detail
