#include "platform/grant.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "platform/access_list.hpp"
#include "platform/accounts.hpp"
#include "platform/backend.hpp"

namespace floe::detail {
namespace {

bool contains(const std::vector<gid_t>& groups, gid_t group) {
    return std::find(groups.begin(), groups.end(), group) != groups.end();
}

bool is_trusted(uid_t owner) {
    return owner == geteuid() || owner == 0;
}

Error refusal(const FileFacts& facts, const std::string& name, const char* cause) {
    return {Errc::permission_denied,
            concat("refusing ", path_of(name), ", which belongs to ", describe_user(facts.owner),
                   " and ", cause,
                   "; have its owner remove it, share a group with them in the configuration, or "
                   "choose another domain")};
}

/// Needs an access control list, since the mode holds one group only.
Result<void> admit_groups(const Grant& grant, int descriptor, const std::string& name) {
    AccessList groups;
    for (const gid_t group : grant.readers) groups[group] = Rights::read;
    for (const gid_t group : grant.writers) groups[group] = Rights::write;
    const int reason = set_access_list(descriptor, groups);
    if (reason == 0) return {};
    if (reason != ENOTSUP && reason != ENOSYS)
        return object_error("set the groups of", name, reason);
    return Error(Errc::system_error,
                 concat("cannot set the groups of ", path_of(name), ": ", backend::directory,
                        " has no access control lists; on Linux, build the kernel with "
                        "CONFIG_TMPFS_POSIX_ACL=y and mount a tmpfs there; or name only one group "
                        "in the configuration, and no reader"));
}

}  // namespace

Result<void> apply(const Grant& grant, int descriptor, const std::string& name) {
    if (!grant.writers.empty()) {
        const auto own = std::find_if(grant.writers.begin(), grant.writers.end(), in_group);
        const gid_t group = own != grant.writers.end() ? *own : grant.writers.front();
        if (fchown(descriptor, static_cast<uid_t>(-1), group) != 0) {
            if (errno == EINVAL) {
                return Error(Errc::permission_denied,
                             concat("cannot give ", path_of(name), " to group ", group,
                                    ", which this user namespace does not map; map it"));
            }
            return object_error("set the groups of", name, errno);
        }
    }
    if (grant.writers.size() > 1 || !grant.readers.empty())
        return admit_groups(grant, descriptor, name);
    if (fchmod(descriptor, grant.writers.empty() ? 0600 : 0660) != 0) {
        return object_error("set the groups of", name, errno);
    }
    return {};
}

Result<void> check_plausible(const FileFacts& facts, const std::string& name) {
    if (S_ISLNK(facts.mode)) return refusal(facts, name, "is a symbolic link");
    if (S_ISDIR(facts.mode) || S_ISFIFO(facts.mode) || S_ISSOCK(facts.mode)) {
        return refusal(facts, name, "is not shared memory");
    }
    if (facts.owner == geteuid()) return {};
    if ((facts.mode & S_IRWXO) != 0) return refusal(facts, name, "is open to everyone");
    if ((facts.mode & S_IRWXG) == 0) return refusal(facts, name, "is private");
    return {};
}

Result<void> check_maker(const FileFacts& facts, const Grant& grant, const std::string& name) {
    if (is_trusted(facts.owner) || contains(grant.writers, facts.group)) return {};
    return refusal(facts, name, "was not made by a group that may write it");
}

}  // namespace floe::detail
