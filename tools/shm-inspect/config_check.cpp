#include <iostream>
#include <string>

#include <floe/config.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "memory.hpp"
#include "names.hpp"
#include "program.hpp"
#include "table.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

std::string or_dash(const std::string& group) {
    return group.empty() ? "-" : group;
}

Table segment_table(const floe::Config& config) {
    Table table(
        {{"SEGMENT"}, {"WRITER"}, {"READER"}, {"COMMIT"}, {"LOCK"}, {"MEMORY", Align::right}});
    for (const auto& segment : config.segments) {
        table.add_row({segment.name, or_dash(segment.writer), or_dash(segment.reader),
                       name_of(segment.commit), segment.lock ? "yes" : "no",
                       rounded_size(memory_of(segment))});
    }
    return table;
}

Table configured_pool_table(const floe::Config& config) {
    Table table({{"SEGMENT"},
                 {"CHUNK SIZE", Align::right},
                 {"COUNT", Align::right},
                 {"MEMORY", Align::right}});
    for (const auto& segment : config.segments) {
        for (const auto& pool : segment.pools) {
            table.add_row({segment.name, exact_size(pool.size), std::to_string(pool.count),
                           rounded_size(memory_of(pool))});
        }
    }
    return table;
}

}  // namespace

Status check_config(const Options& options, const std::string& path) {
    const auto config = floe::Config::load(
        path, [](std::string_view warning) { complain("warning: " + std::string(warning)); });
    if (!config) return fail(config.error());

    if (options.json) {
        std::cout << to_json(*config);
        return Status::fine;
    }
    std::cout << floe::printable(path) << " is valid.\n\n"
              << segment_table(*config) << '\n'
              << configured_pool_table(*config) << '\n'
              << "Total: " << rounded_size(memory_of(*config)) << " usable, of which "
              << rounded_size(eager_memory_of(*config)) << " is committed at start.\n";
    return Status::fine;
}

}  // namespace tools::shm_inspect
