#include <iostream>

#include "commands.hpp"
#include "domain_survey.hpp"
#include "json.hpp"
#include "program.hpp"
#include "reports.hpp"
#include "text.hpp"
#include "typeset.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

using Action = Cleaning::Action;

/// Empty if there is none.
std::string reason_to_keep(const DomainReport& domain, const std::vector<Process>& processes) {
    if (domain.state == DomainState::live) {
        return "it has " + counted(domain.participants.value_or(0), "live participant");
    }
    // Participants whose registry was deleted hold no lock that the library could find.
    std::vector<std::string> users;
    for (const Process& process : processes) {
        if (process.maps(domain.name)) users.push_back(process.describe());
    }
    if (!users.empty()) return "its files are mapped by " + listed(users);
    if (domain.error && domain.error->code() == floe::Errc::permission_denied) {
        return domain.error->message();
    }
    return {};
}

Cleaning clean_domain(const DomainReport& domain, const std::vector<Process>& processes,
                      bool dry_run) {
    Cleaning cleaning{domain.name, Action::kept, domain.footprint.bytes,
                      reason_to_keep(domain, processes)};
    if (!cleaning.reason.empty()) return cleaning;
    if (dry_run) {
        cleaning.action = Action::would_remove;
        return cleaning;
    }
    // The library decides again behind the domain's door, so one that starts now is safe.
    const auto removed = floe::remove_dead_domain(domain.name);
    if (!removed) {
        cleaning.action = Action::failed;
        cleaning.reason = removed.error().message();
    } else if (*removed) {
        cleaning.action = Action::removed;
    } else {
        cleaning.reason = "it has a participant, or a process is joining it";
    }
    return cleaning;
}

std::string describe_cleaning(const Cleaning& one) {
    const std::string size = rounded_size(one.bytes);
    switch (one.action) {
        case Action::removed: return concat("Removed ", one.domain, " (", size, ").");
        case Action::would_remove: return concat("Would remove ", one.domain, " (", size, ").");
        case Action::kept: return concat("Kept ", one.domain, ": ", one.reason, '.');
        case Action::failed: break;
    }
    return concat("Could not remove ", one.domain, ": ", one.reason, '.');
}

}  // namespace

Status run_clean(const Options& options, bool dry_run) {
    const std::vector<Process> processes = floe_processes();
    const auto domains = survey_domains(options.domain, processes);
    if (!domains) return fail(domains.error());

    Status status = Status::fine;
    std::vector<Cleaning> cleanings;
    for (const DomainReport& domain : *domains) {
        const Action action =
            cleanings.emplace_back(clean_domain(domain, processes, dry_run)).action;
        const bool refused = action == Action::kept && !options.domain.empty();
        if (refused || action == Action::failed) status = Status::problem;
    }
    if (options.json) {
        std::cout << to_json(cleanings);
        return status;
    }
    for (const Cleaning& one : cleanings) std::cout << paragraph("", describe_cleaning(one));
    if (cleanings.empty()) std::cout << "There is no domain.\n";
    return status;
}

}  // namespace tools::shm_inspect
