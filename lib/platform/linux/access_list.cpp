// Linux takes the list as an extended attribute, so a board's toolchain needs no libacl. The format
// is the kernel's <linux/posix_acl_xattr.h>, which old toolchains lack.

#include "platform/access_list.hpp"

#include <endian.h>
#include <sys/xattr.h>

#include <cerrno>

namespace floe::detail {
namespace {

/// The kernel wants the entries in this order.
enum class Tag : u32 { owner = 0x01, own_group = 0x04, group = 0x08, mask = 0x10, others = 0x20 };

}  // namespace

int set_access_list(int descriptor, const AccessList& groups) {
    constexpr u32 format_version = 2;
    std::vector<u32> words{htole32(format_version)};
    // An entry is a 16-bit tag, 16 bits of permissions as in a mode, and a 32-bit id.
    const auto add = [&words](Tag tag, Rights rights, gid_t id = ~gid_t{0}) {
        const u32 permissions = rights == Rights::write ? 06 : rights == Rights::read ? 04 : 0;
        words.push_back(htole32(static_cast<u32>(tag) | permissions << 16));
        words.push_back(htole32(id));
    };
    add(Tag::owner, Rights::write);
    add(Tag::own_group, Rights::none);
    for (const auto& [group, rights] : groups) add(Tag::group, rights, group);
    add(Tag::mask, Rights::write);
    add(Tag::others, Rights::none);
    const std::size_t bytes = words.size() * sizeof(u32);
    return fsetxattr(descriptor, "system.posix_acl_access", words.data(), bytes, 0) == 0 ? 0
                                                                                         : errno;
}

}  // namespace floe::detail
