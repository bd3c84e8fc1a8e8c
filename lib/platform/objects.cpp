#include "platform/objects.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "base/text.hpp"
#include "platform/accounts.hpp"
#include "platform/backend.hpp"
#include "platform/object_file.hpp"

namespace floe::detail {
namespace {

FileFacts from_stat(const struct stat& status) noexcept {
    return {status.st_dev,
            status.st_ino,
            static_cast<u64>(status.st_size),
            static_cast<u64>(status.st_blocks) * 512,
            status.st_nlink,
            status.st_uid,
            status.st_gid,
            status.st_mode};
}

}  // namespace

std::string path_of(std::string_view name) {
    return concat(backend::directory, name);
}

std::optional<FileFacts> facts_of(int descriptor) noexcept {
    struct stat status {};
    if (fstat(descriptor, &status) != 0) return std::nullopt;
    return from_stat(status);
}

std::optional<FileFacts> facts_at(const char* path) noexcept {
    struct stat status {};
    if (lstat(path, &status) != 0) return std::nullopt;
    return from_stat(status);
}

std::vector<std::string> list_objects(std::string_view prefix) {
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(backend::directory), closedir);
    if (!directory) return names;
    while (const dirent* entry = readdir(directory.get())) {
        const std::string_view name = entry->d_name;
        if (name.substr(0, prefix.size()) == prefix) names.emplace_back(name);
    }
    return names;
}

bool unlink_object(const std::string& name) {
    return shm_unlink(concat("/", name).c_str()) == 0 || errno == ENOENT;
}

bool remove_object(const std::string& name) {
    if (unlink_object(name)) return true;
    // What is open to everyone is not floe's, and is never written to.
    const auto facts = facts_at(path_of(name));
    if (!facts || (facts->mode & S_IRWXO) != 0 || S_ISFIFO(facts->mode)) return false;
    if (ObjectFile file(name); file.open(O_RDWR) == 0)
        backend::discard(file.descriptor(), facts->size);
    return false;
}

Error object_error(const char* action, const std::string& name, int reason) {
    const std::string path = path_of(name);
    const std::string cause =
        concat("cannot ", action, " ", path, ": ", std::generic_category().message(reason));
    switch (reason) {
        case ENOENT: return {Errc::no_such_domain, cause};
        case EEXIST: return {Errc::name_taken, cause};
        case EACCES:
        case EPERM: {
            const auto facts = facts_at(path);
            if (!facts) {
                return {Errc::permission_denied,
                        concat(cause, "; make ", backend::directory, " writable for this user")};
            }
            return {Errc::permission_denied,
                    concat(cause, "; it belongs to ", describe_user(facts->owner),
                           "; run as that user, or be in a group that the domain's configuration "
                           "names, or choose another domain")};
        }
        case ENOSPC:
            return {Errc::out_of_memory, concat(cause, "; enlarge ", backend::directory,
                                                ", or configure smaller pools")};
        case ENOMEM:
            return {Errc::out_of_memory,
                    cause + (std::string_view(action) == "map"
                                 ? "; this process is out of address space or mappings: raise its "
                                   "limit (ulimit -v, vm.max_map_count), use less at once, or "
                                   "lower [limits] registry_mib"
                                 : "; give this process more memory, or configure smaller pools")};
        case EAGAIN:
            return {Errc::out_of_memory,
                    cause + "; this process locks its memory, so raise that limit (ulimit -l)"};
        case EMFILE:
        case ENFILE:
            return {Errc::limit_reached,
                    cause + "; close some descriptors or raise their limit (ulimit -n)"};
        case EBADF:
            return {
                Errc::system_error,
                cause +
                    "; this process has closed floe's descriptor, and cannot open it again after a "
                    "change of user or root, or a deletion; close descriptors before joining"};
        default: return {Errc::system_error, cause};
    }
}

u64 pid_namespace() noexcept {
#ifdef __linux__
    struct stat status {};
    if (stat("/proc/self/ns/pid", &status) == 0) return status.st_ino;
#endif
    return 0;
}

}  // namespace floe::detail
