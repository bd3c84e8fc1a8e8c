#include "platform/accounts.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace floe::detail {

std::optional<gid_t> find_group(const std::string& name) {
    gid_t number = 0;
    const char* end = name.data() + name.size();
    if (const auto parsed = std::from_chars(name.data(), end, number);
        parsed.ec == std::errc() && parsed.ptr == end && number != static_cast<gid_t>(-1)) {
        return number;
    }
    return look_up_group(name);
}

std::vector<gid_t> own_groups() {
    std::vector<gid_t> groups(static_cast<std::size_t>(std::max(getgroups(0, nullptr), 0)));
    const int count = getgroups(static_cast<int>(groups.size()), groups.data());
    groups.resize(static_cast<std::size_t>(std::max(count, 0)));
    groups.push_back(getegid());
    return groups;
}

bool in_group(gid_t group) {
    const std::vector<gid_t> groups = own_groups();
    return std::find(groups.begin(), groups.end(), group) != groups.end();
}

std::string describe_user(uid_t user) {
    const auto name = look_up_user(user);
    return name ? concat(quote(*name), " (uid ", user, ")") : concat("uid ", user);
}

}  // namespace floe::detail
