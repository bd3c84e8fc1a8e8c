#pragma once

#include "record/packer.hpp"

namespace tools::recording {

struct Outcome {
    std::map<Name, Tally> tallies;
    std::uint64_t missed_publishers = 0;
    std::vector<std::string> paths;
    std::uint64_t bytes = 0;
    double seconds = 0;
    std::optional<std::string> failure;
};

/// Records until a stop is requested, the duration is over, or writing fails.
Outcome record(const RecordOptions& options);

/// Asks a ring to write what it has. Safe in a signal handler.
void report_incident();

}  // namespace tools::recording
