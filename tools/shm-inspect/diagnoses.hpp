#pragma once

// The checks that `doctor` runs. Each adds what it finds.

#include <chrono>
#include <string>
#include <vector>

#include <floe/snapshot.hpp>

#include "domain_survey.hpp"
#include "processes.hpp"
#include "reports.hpp"

namespace tools::shm_inspect {

using Findings = std::vector<Finding>;
using Severity = Finding::Severity;

/// Some checks compare two snapshots that are this far apart.
inline constexpr std::chrono::milliseconds time_between_looks(300);

// diagnose_matching.cpp: why a subscriber or client gets nothing.

void check_names(const floe::Snapshot& snapshot, Findings& findings);
void check_missing_peers(const floe::Snapshot& snapshot, Findings& findings);
void check_refusals(const floe::Snapshot& snapshot, Findings& findings);

// diagnose_progress.cpp: who has stopped, or does not keep up.

void check_liveness(const floe::Snapshot& snapshot, Findings& findings);

/// Whether a second look is needed to tell a burst from a slow reader.
bool has_backlog(const floe::Snapshot& snapshot);
void check_backlogs(const floe::Snapshot& earlier, const floe::Snapshot& now, Findings& findings);

// diagnose_limits.cpp: endpoints that have run into one of their own options.

/// Whether a second look is needed.
bool is_near_a_limit(const floe::Snapshot& snapshot);
void check_limits(const floe::Snapshot& earlier, const floe::Snapshot& now, Findings& findings);
bool is_stuck_at_max_held(const floe::SubscriberInfo& earlier, const floe::SubscriberInfo& now);

// diagnose_pools.cpp: pools that run out of chunks.

void check_pools(const floe::Snapshot& snapshot, Findings& findings);

// diagnose_config.cpp: the file that a newcomer would read.

void check_config_file(const floe::Snapshot& snapshot, Findings& findings);

// diagnose_files.cpp: the file system, and files that are left over or missing.

/// `yielding` bytes would be given back if a loan needed them.
void check_space(std::uint64_t yielding, Findings& findings);
void check_leftover(const DomainReport& domain, Severity severity, Findings& findings);

/// `snapshot` is null if the domain's registry cannot be read.
void check_deleted_files(const std::string& domain, const floe::Snapshot* snapshot,
                         const std::vector<Process>& processes, Findings& findings);

}  // namespace tools::shm_inspect
