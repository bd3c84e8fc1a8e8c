#include <algorithm>
#include <chrono>
#include <iostream>
#include <thread>

#include "colour.hpp"
#include "commands.hpp"
#include "diagnoses.hpp"
#include "json.hpp"
#include "lookup.hpp"
#include "memory.hpp"
#include "program.hpp"
#include "text.hpp"
#include "typeset.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

void check_running(const floe::Snapshot& snapshot, Findings& findings) {
    check_liveness(snapshot, findings);
    check_names(snapshot, findings);
    check_missing_peers(snapshot, findings);
    check_refusals(snapshot, findings);
    check_pools(snapshot, findings);
    check_config_file(snapshot, findings);
    if (!has_backlog(snapshot) && !is_near_a_limit(snapshot)) return;
    std::this_thread::sleep_for(time_between_looks);
    if (const auto later = floe::Monitor(snapshot.domain).snapshot()) {
        check_limits(snapshot, *later, findings);
        check_backlogs(snapshot, *later, findings);
    }
}

/// The library's messages give the cause, a semicolon and the fix.
Finding finding_from(const floe::Error& error) {
    const std::string message = error.message();
    const std::size_t split = message.rfind("; ");
    const auto sentence = [](std::string text) {
        if (text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
        return text + '.';
    };
    return {Severity::problem, floe::to_string(error.code()), sentence(message.substr(0, split)),
            sentence(split == std::string::npos ? "try again" : message.substr(split + 2))};
}

/// Also names the domains that the user may have meant, or may want to clean.
void check_other_domains(const std::string& own, bool own_is_missing,
                         const std::vector<Process>& processes, Findings& findings) {
    std::vector<std::string> live;
    for (const DomainReport& other : survey_domains({}, processes).value_or({})) {
        if (other.name == own) continue;
        check_leftover(other, Severity::note, findings);
        if (other.state == DomainState::live) live.push_back(other.name);
    }
    if (!own_is_missing || live.empty()) return;
    findings.push_back({Severity::note, "other_domains",
                        concat("Other domains are running: ", listed(live), '.'),
                        "Choose one with --domain or FLOE_DOMAIN."});
}

void print_findings(const std::string& domain, const Findings& findings, std::size_t problems) {
    for (const Finding& one : findings) {
        const Tone tone = one.severity == Severity::problem ? Tone::bad : Tone::doubtful;
        std::cout << painted(name_of(one.severity), tone) << ": " << one.code << '\n'
                  << paragraph("  Cause: ", one.cause) << paragraph("  Fix:   ", one.fix) << '\n';
    }
    std::cout << "Domain " << domain << ": "
              << (problems == 0 ? "no problem" : counted(problems, "problem")) << " found.\n";
}

}  // namespace

Status run_doctor(const Options& options) {
    const auto snapshot = floe::inspect(options.domain);
    if (!snapshot && snapshot.error().code() == floe::Errc::bad_name) return fail(snapshot.error());
    const std::string domain = chosen_domain(options.domain);
    const std::vector<Process> processes = floe_processes();

    Findings findings;
    check_deleted_files(domain, snapshot ? &*snapshot : nullptr, processes, findings);
    const bool running = snapshot && has_live_member(*snapshot);
    if (running) {
        check_running(*snapshot, findings);
    } else if (const auto reports = survey_domains(domain, processes); !reports) {
        findings.push_back(finding_from(reports.error()));
    } else if (const DomainReport& report = reports->front(); report.error) {
        findings.push_back(finding_from(*report.error));
    } else {
        check_leftover(report, Severity::problem, findings);
    }
    check_space(running ? yielding_memory_of(*snapshot) : 0, findings);
    if (options.domain.empty()) check_other_domains(domain, !running, processes, findings);

    const auto notes = std::stable_partition(findings.begin(), findings.end(), [](const auto& one) {
        return one.severity == Severity::problem;
    });
    const auto problems = static_cast<std::size_t>(notes - findings.begin());
    if (options.json) {
        std::cout << to_json(domain, findings);
    } else {
        print_findings(domain, findings, problems);
    }
    return problems == 0 ? Status::fine : Status::problem;
}

}  // namespace tools::shm_inspect
