#pragma once

#include <map>

#include "platform/grant.hpp"

namespace floe::detail {

/// The groups that may use an object, and how.
using AccessList = std::map<gid_t, Rights>;

/// Lets the object's owner and these groups use it, and nobody else. Returns an `errno` value.
int set_access_list(int descriptor, const AccessList& groups);

}  // namespace floe::detail
