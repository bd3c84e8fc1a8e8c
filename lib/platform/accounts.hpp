#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace floe::detail {

/// The id of a group, given by name or as a number.
std::optional<gid_t> find_group(const std::string& name);

/// The groups with whose rights this process runs.
std::vector<gid_t> own_groups();
bool in_group(gid_t group);

/// A user for a message, such as "'alice' (uid 1000)".
std::string describe_user(uid_t user);

/// The system's databases. The build chooses `accounts_libc.cpp` or `accounts_files.cpp`.
std::optional<gid_t> look_up_group(const std::string& name);
std::optional<std::string> look_up_user(uid_t user);

}  // namespace floe::detail
