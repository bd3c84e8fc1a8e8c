#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <floe/result.hpp>

#include "processes.hpp"
#include "shm_files.hpp"

namespace tools::shm_inspect {

enum class DomainState : std::uint8_t {
    live,     ///< It has a participant, perhaps a stopped one.
    dead,     ///< Only its files are left.
    deleted,  ///< Processes still run in it, but its registry has lost its name.
    unknown,  ///< Its registry cannot be read.
};

const char* name_of(DomainState state);

struct DomainReport {
    std::string name;
    DomainState state = DomainState::unknown;
    Footprint footprint;
    std::optional<std::uint64_t> participants;  ///< Those that are not dead.
    std::optional<floe::Error> error;           ///< Why its state is unknown.
};

/// `option`, else `FLOE_DOMAIN`, else "default", as the library chooses.
std::string chosen_domain(const std::string& option);

/// Every domain that has a file or a process or, unless `only` is empty, just that one. Then it
/// fails if there is no trace of it.
floe::Result<std::vector<DomainReport>> survey_domains(const std::string& only,
                                                       const std::vector<Process>& processes);

}  // namespace tools::shm_inspect
