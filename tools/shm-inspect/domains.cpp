#include <iostream>

#include "commands.hpp"
#include "domain_survey.hpp"
#include "json.hpp"
#include "program.hpp"
#include "table.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {

Status show_domains(const Options& options) {
    const auto domains = survey_domains(options.domain, floe_processes());
    if (!domains) return fail(domains.error());
    const Space space = shm_space();
    if (options.json) {
        std::cout << to_json(*domains, space);
        return Status::fine;
    }
    Table table({{"DOMAIN"},
                 {"STATE"},
                 {"OWNER"},
                 {"PARTICIPANTS", Align::right},
                 {"FILES", Align::right},
                 {"MEMORY", Align::right}});
    for (const DomainReport& domain : *domains) {
        const Tone tone = domain.state == DomainState::live ? Tone::good : Tone::doubtful;
        table.add_row({domain.name,
                       {name_of(domain.state), tone},
                       domain.footprint.files != 0 ? domain.footprint.owner : "-",
                       domain.participants ? concat(*domain.participants) : "?",
                       concat(domain.footprint.files),
                       rounded_size(domain.footprint.bytes)});
    }
    if (table.empty()) table.add_line("There is no domain.");
    std::cout << table;
    if (space.total != 0) {
        std::cout << '\n'
                  << shm_directory << ": " << rounded_size(space.used) << " of "
                  << rounded_size(space.total) << " in use.\n";
    }
    return Status::fine;
}

}  // namespace tools::shm_inspect
