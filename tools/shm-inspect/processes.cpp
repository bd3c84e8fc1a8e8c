#include "processes.hpp"

#include <algorithm>

#include "text.hpp"

namespace tools::shm_inspect {

std::string Process::describe() const {
    return concat(name, " (pid ", pid, ')');
}

bool Process::maps(const std::string& domain) const {
    return std::any_of(mappings.begin(), mappings.end(),
                       [&](const Mapping& one) { return domain_of(one.path) == domain; });
}

std::size_t Process::memberships(const std::string& domain) const {
    const std::string registry = registry_path(domain);
    return static_cast<std::size_t>(
        std::count_if(mappings.begin(), mappings.end(), [&](const Mapping& one) {
            return one.path == registry && one.writable && one.offset == 0;
        }));
}

bool Process::is_cut_off(const std::string& domain) const {
    const std::string registry = registry_path(domain);
    return std::any_of(mappings.begin(), mappings.end(), [&](const Mapping& one) {
        return one.path == registry && one.writable && one.deleted;
    });
}

}  // namespace tools::shm_inspect
