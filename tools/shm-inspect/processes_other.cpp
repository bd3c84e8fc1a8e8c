// POSIX has no call that says what another process maps.

#include "processes.hpp"

namespace tools::shm_inspect {

std::vector<Process> floe_processes() {
    return {};
}

bool is_closed_to_us(std::int64_t /*pid*/) {
    return false;
}

}  // namespace tools::shm_inspect
