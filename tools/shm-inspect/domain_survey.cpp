#include "domain_survey.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include <floe/snapshot.hpp>

namespace tools::shm_inspect {
namespace {

/// Fails if nothing is left of the domain.
floe::Result<DomainReport> survey_domain(const std::string& name,
                                         const std::vector<Process>& processes) {
    const auto snapshot = floe::Monitor(name).snapshot();
    if (!snapshot && snapshot.error().code() == floe::Errc::bad_name) return snapshot.error();

    DomainReport report{name, DomainState::dead, footprint_of(name), {}, {}};
    if (snapshot) {
        report.participants =
            std::count_if(snapshot->participants.begin(), snapshot->participants.end(),
                          [](const auto& one) { return one.state != floe::Liveness::dead; });
        if (report.participants != 0U) report.state = DomainState::live;
    } else if (snapshot.error().code() != floe::Errc::no_such_domain) {
        report.state = DomainState::unknown;
        report.error = snapshot.error();
    } else if (std::any_of(processes.begin(), processes.end(),
                           [&](const Process& one) { return one.is_cut_off(name); })) {
        report.state = DomainState::deleted;
    } else if (report.footprint.files == 0) {
        return snapshot.error();
    }
    return report;
}

}  // namespace

const char* name_of(DomainState state) {
    switch (state) {
        case DomainState::live: return "live";
        case DomainState::dead: return "dead";
        case DomainState::deleted: return "deleted";
        case DomainState::unknown: break;
    }
    return "unknown";
}

std::string chosen_domain(const std::string& option) {
    if (!option.empty()) return option;
    const char* variable = std::getenv("FLOE_DOMAIN");
    return variable != nullptr && *variable != '\0' ? variable : "default";
}

floe::Result<std::vector<DomainReport>> survey_domains(const std::string& only,
                                                       const std::vector<Process>& processes) {
    std::set<std::string> names{only};
    if (only.empty()) {
        const auto with_files = floe::list_domains();
        if (!with_files) return with_files.error();
        names = std::set<std::string>(with_files->begin(), with_files->end());
        for (const Process& process : processes) {
            for (const Mapping& mapping : process.mappings) names.insert(domain_of(mapping.path));
        }
    }
    std::vector<DomainReport> reports;
    for (const std::string& name : names) {
        auto report = survey_domain(name, processes);
        if (report) {
            reports.push_back(std::move(*report));
        } else if (!only.empty()) {
            return report.error();
        }
    }
    return reports;
}

}  // namespace tools::shm_inspect
