#include "platform/access_list.hpp"

#include <sys/acl.h>

#include <cerrno>

namespace floe::detail {
namespace {

bool add_entry(acl_t& list, acl_tag_t tag, Rights rights, const gid_t* group = nullptr) {
    acl_entry_t entry = nullptr;
    acl_permset_t permissions = nullptr;
    return acl_create_entry(&list, &entry) == 0 && acl_set_tag_type(entry, tag) == 0 &&
           (group == nullptr || acl_set_qualifier(entry, group) == 0) &&
           acl_get_permset(entry, &permissions) == 0 &&
           (rights == Rights::none || acl_add_perm(permissions, ACL_READ) == 0) &&
           (rights != Rights::write || acl_add_perm(permissions, ACL_WRITE) == 0) &&
           acl_set_permset(entry, permissions) == 0;
}

}  // namespace

// It is built by entries, because the text form would link libc's name services into a static
// program.
int set_access_list(int descriptor, const AccessList& groups) {
    acl_t list = acl_init(4);
    if (list == nullptr) return errno;
    bool built = add_entry(list, ACL_USER_OBJ, Rights::write) &&
                 add_entry(list, ACL_GROUP_OBJ, Rights::none) &&
                 add_entry(list, ACL_OTHER, Rights::none) &&
                 add_entry(list, ACL_MASK, Rights::write);
    for (const auto& [group, rights] : groups) {
        built = built && add_entry(list, ACL_GROUP, rights, &group);
    }
    const int reason = built && acl_set_fd(descriptor, list) == 0 ? 0 : errno;
    acl_free(list);
    return reason;
}

}  // namespace floe::detail
