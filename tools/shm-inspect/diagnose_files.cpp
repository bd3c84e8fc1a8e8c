#include <algorithm>
#include <set>

#include "diagnoses.hpp"
#include "lookup.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {

void check_space(std::uint64_t yielding, Findings& findings) {
    const Space space = shm_space();
    if (!is_nearly_full(space.used - std::min(space.used, yielding), space.total)) return;
    findings.push_back(
        {Severity::problem, "shm_full",
         concat(shm_directory, " has ", rounded_size(space.total - space.used), " left of ",
                rounded_size(space.total), ", so joins and loans may fail."),
         concat("Run shm-inspect clean, or enlarge it: mount -o remount,size=SIZE ", shm_directory,
                ", or docker run --shm-size=SIZE.")});
}

void check_leftover(const DomainReport& domain, Severity severity, Findings& findings) {
    if (domain.state != DomainState::dead) return;
    findings.push_back(
        {severity, "leftovers",
         concat("Domain ", domain.name, " has no live participant, and has left ",
                rounded_size(domain.footprint.bytes), " in ",
                counted(domain.footprint.files, "file"), " of user ", domain.footprint.owner, '.'),
         concat("Start one of its programs, or run shm-inspect clean --domain ", domain.name,
                '.')});
}

void check_deleted_files(const std::string& domain, const floe::Snapshot* snapshot,
                         const std::vector<Process>& processes, Findings& findings) {
    std::set<std::string> paths;
    std::vector<std::string> participants;
    for (const Process& process : processes) {
        if (process.memberships(domain) == 0) continue;
        bool affected = false;
        for (const Mapping& mapping : process.mappings) {
            if (!mapping.deleted || domain_of(mapping.path) != domain) continue;
            paths.insert(mapping.path);
            affected = true;
        }
        if (affected) participants.push_back(process.describe());
    }
    // The registry's own list covers the processes that /proc does not show.
    if (snapshot != nullptr && has_live_member(*snapshot)) {
        for (const auto& segment : snapshot->segments) {
            for (const auto& pool : segment.pools) {
                if (!pool.object.empty() && !file_id(pool.object)) paths.insert(pool.object);
            }
        }
    }
    if (paths.empty()) return;
    findings.push_back(
        {Severity::problem, "deleted_files",
         concat("Files were deleted while the domain ran: ",
                listed(std::vector<std::string>(paths.begin(), paths.end()), 2), ". ",
                participants.empty() ? "Its participants" : listed(participants),
                " can still use them, but no newcomer can."),
         "Restart every participant. Keep clean-up jobs away from the files: for systemd, set "
         "RemoveIPC=no in logind.conf."});
}

}  // namespace tools::shm_inspect
