#pragma once

// Shared-memory objects by name. A name here has no leading slash.

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "floe/error.hpp"

namespace floe::detail {

struct FileFacts {
    u64 device;
    u64 inode;
    u64 size;
    u64 resident;  ///< The bytes that have memory.
    u64 links;
    uid_t owner;
    gid_t group;
    mode_t mode;

    bool same_file(const FileFacts& other) const noexcept {
        return device == other.device && inode == other.inode;
    }
};

std::string path_of(std::string_view name);

/// These follow no symbolic link. With no answer, `errno` says why.
std::optional<FileFacts> facts_of(int descriptor) noexcept;
std::optional<FileFacts> facts_at(const char* path) noexcept;
inline std::optional<FileFacts> facts_at(const std::string& path) noexcept {
    return facts_at(path.c_str());
}

std::vector<std::string> list_objects(std::string_view prefix);

/// False if the object is another user's. Whoever has it mapped is not disturbed.
bool unlink_object(const std::string& name);

/// For an object that nobody uses: unlinks it, or empties it where possible and returns false.
bool remove_object(const std::string& name);

/// The error for a failed `action`, such as "open". A missing object gives `no_such_domain`, and
/// one that should not exist yet `name_taken`.
Error object_error(const char* action, const std::string& name, int reason);

/// Identifies this process's PID namespace. 0 if the system has none, or does not tell.
u64 pid_namespace() noexcept;

}  // namespace floe::detail
