#include "shm_files.hpp"

#include <glob.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <memory>

#include "text.hpp"

namespace tools::shm_inspect {

std::optional<FileId> file_id(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileId{status.st_dev, status.st_ino};
}

std::string registry_path(const std::string& domain) {
    return concat(shm_directory, "/floe.", domain);
}

std::string domain_of(const std::string& path) {
    static const std::string prefix = registry_path("");
    if (path.compare(0, prefix.size(), prefix) != 0) return {};
    return path.substr(0, path.find('.', prefix.size())).substr(prefix.size());
}

Footprint footprint_of(const std::string& domain) {
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&found, ::globfree);
    Footprint footprint;
    // Sorted, so the registry comes first.
    if (::glob((registry_path(domain) + '*').c_str(), 0, nullptr, &found) != 0) return footprint;
    for (std::size_t i = 0; i < found.gl_pathc; ++i) {
        const char* path = found.gl_pathv[i];
        struct stat status {};
        if (domain_of(path) != domain || ::lstat(path, &status) != 0) continue;
        constexpr std::uint64_t block_bytes = 512;
        footprint.bytes += static_cast<std::uint64_t>(status.st_blocks) * block_bytes;
        if (footprint.files++ != 0) continue;
        const passwd* account = ::getpwuid(status.st_uid);
        footprint.owner = account != nullptr ? account->pw_name : concat(status.st_uid);
    }
    return footprint;
}

Space shm_space() {
    struct statvfs status {};
    if (::statvfs(shm_directory, &status) != 0) return {};
    const std::uint64_t block_bytes = status.f_frsize;
    return {status.f_blocks * block_bytes, (status.f_blocks - status.f_bavail) * block_bytes};
}

}  // namespace tools::shm_inspect
