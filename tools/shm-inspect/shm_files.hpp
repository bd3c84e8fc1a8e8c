#pragma once

// floe's objects as the file system shows them. Nothing here opens one.

#include <cstdint>
#include <optional>
#include <string>

namespace tools::shm_inspect {

inline constexpr const char* shm_directory = SHM_DIRECTORY;

/// What tells one file from every other, whatever its name.
struct FileId {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;

    bool operator==(const FileId& other) const {
        return device == other.device && inode == other.inode;
    }
};

/// None if there is no such file.
std::optional<FileId> file_id(const std::string& path);

std::string registry_path(const std::string& domain);

/// The domain that an object belongs to by its path. Empty if it is not floe's.
std::string domain_of(const std::string& path);

/// The files of one domain.
struct Footprint {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;  ///< Of memory that they really take.
    std::string owner;        ///< Of the registry, else of some pool.
};
Footprint footprint_of(const std::string& domain);

struct Space {
    std::uint64_t total = 0;  ///< 0 if there is no limit, or the system does not tell.
    std::uint64_t used = 0;
};
Space shm_space();

}  // namespace tools::shm_inspect
