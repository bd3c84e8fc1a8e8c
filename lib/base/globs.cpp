#include <fnmatch.h>

#include <algorithm>

#include "floe/topic.hpp"

namespace floe {

bool matches(const Topic& pattern, const std::string& topic) noexcept {
    return fnmatch(pattern.name().c_str(), topic.c_str(), 0) == 0;
}

bool matches_any(const std::vector<std::string>& globs, const std::string& topic) noexcept {
    return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
        return fnmatch(glob.c_str(), topic.c_str(), 0) == 0;
    });
}

}  // namespace floe
