#include <cerrno>
#include <cstdlib>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "floe/config.hpp"
#include "platform/objects.hpp"

namespace floe {

Result<std::string> Config::default_path(const std::string& domain) noexcept {
    return detail::guarded([&]() -> Result<std::string> {
        const char* variable = std::getenv("FLOE_CONFIG");
        if (variable != nullptr && *variable != '\0') return std::string(variable);
        const std::string path = detail::concat("/etc/floe/", domain, ".toml");
        const bool is_absent = !detail::facts_at(path) && (errno == ENOENT || errno == ENOTDIR);
        return is_absent ? std::string() : path;
    });
}

}  // namespace floe
