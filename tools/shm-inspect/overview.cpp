// The overview, and the commands that each print one part of it.

#include <iostream>
#include <vector>

#include <floe/snapshot.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "lookup.hpp"
#include "program.hpp"
#include "reports.hpp"
#include "snapshot_tables.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

std::vector<Table> tables_of(const floe::Snapshot& snapshot, Part part, bool untouched_too) {
    std::vector<Table> tables;
    if (includes(part, Part::participants)) tables.push_back(participant_table(snapshot));
    if (includes(part, Part::topics)) {
        tables.push_back(topic_table(snapshot));
        tables.push_back(service_table(snapshot));
        tables.push_back(event_table(snapshot));
    }
    if (includes(part, Part::pools)) tables.push_back(pool_table(snapshot, untouched_too));
    return tables;
}

std::string headline_of(const floe::Snapshot& snapshot) {
    std::vector<std::string> counts{counted(snapshot.participants.size(), "participant"),
                                    counted(snapshot.topics.size(), "topic")};
    if (!snapshot.services.empty()) counts.push_back(counted(snapshot.services.size(), "service"));
    if (!snapshot.events.empty()) counts.push_back(counted(snapshot.events.size(), "event"));
    return concat("Domain ", floe::printable(snapshot.domain), ": ", listed(counts));
}

Status show_part(const Options& options, Part part, const std::string& pattern = "*",
                 bool untouched_too = false) {
    auto snapshot = floe::inspect(options.domain);
    if (!snapshot) return fail(snapshot.error());
    keep_matching(*snapshot, pattern);
    if (options.json) {
        std::cout << to_json(*snapshot, part);
        return Status::fine;
    }
    bool started = part == Part::everything;
    if (started) std::cout << headline_of(*snapshot) << '\n';
    for (const Table& table : tables_of(*snapshot, part, untouched_too)) {
        if (table.empty()) continue;
        std::cout << (started ? "\n" : "") << table;
        started = true;
    }
    if (!started && part == Part::topics) {
        std::cout << "No topic, service or event matches " << floe::printable(quote(pattern))
                  << ".\n";
    }
    return Status::fine;
}

}  // namespace

Status show_overview(const Options& options) {
    return show_part(options, Part::everything);
}

Status show_participants(const Options& options) {
    return show_part(options, Part::participants);
}

Status show_topics(const Options& options, const std::string& pattern) {
    return show_part(options, Part::topics, pattern);
}

Status show_pools(const Options& options, bool untouched_too) {
    return show_part(options, Part::pools, "*", untouched_too);
}

}  // namespace tools::shm_inspect
