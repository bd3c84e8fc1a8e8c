#include "config_text.hpp"

#include <algorithm>
#include <sstream>

#include "names.hpp"
#include "program.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

void write_name(std::ostream& out, const char* key, const std::string& name) {
    if (name.empty()) return;
    const std::string safe = floe::printable(name);
    if (safe != name) complain(concat("warning: the ", key, ' ', quote(name), " is respelled"));
    out << key << " = " << string_literal(safe) << '\n';
}

void write_segment(std::ostream& out, const floe::SegmentConfig& segment,
                   const floe::SegmentInfo& seen) {
    out << "\n[[segment]]\n";
    write_name(out, "name", segment.name);
    write_name(out, "writer", segment.writer);
    write_name(out, "reader", segment.reader);
    out << "commit = " << quote(name_of(segment.commit)) << '\n';
    if (segment.lock) out << "lock = true\n";
    if (const std::size_t unused = seen.pools.size() - segment.pools.size()) {
        out << "# Left out: " << counted(unused, "pool") << " that nothing used.\n";
    }
    for (const auto& pool : segment.pools) {
        const auto was = std::find_if(seen.pools.begin(), seen.pools.end(),
                                      [&](const auto& one) { return one.size == pool.size; });
        out << "\n[[segment.mempool]]\nsize = "
            << (pool.size % 1024 == 0 ? quote(exact_size(pool.size)) : concat(pool.size))
            << "\ncount = " << pool.count << "  # peak " << was->peak << " of " << was->count;
        if (was->failed_loans != 0) out << ", " << counted(was->failed_loans, "failed loan");
        out << '\n';
    }
}

}  // namespace

std::string to_toml(const floe::Config& config, const floe::Snapshot& snapshot,
                    unsigned headroom_percent) {
    std::ostringstream out;
    out << "# Sized from the peaks of domain " << snapshot.domain << ", plus " << headroom_percent
        << "%.\n\n[general]\nversion = 1\n";
    write_name(out, "group", config.group);
    const floe::Limits& limits = config.limits;
    out << "heartbeat_ms = " << config.heartbeat.count() << "\n\n[limits]"
        << "\nparticipants = " << limits.participants << "\npublishers = " << limits.publishers
        << "\nsubscribers = " << limits.subscribers
        << "\npublishers_per_topic = " << limits.publishers_per_topic
        << "\nsubscribers_per_topic = " << limits.subscribers_per_topic
        << "\nregistry_mib = " << limits.registry_mib << '\n';
    for (std::size_t i = 0; i < config.segments.size(); ++i) {
        write_segment(out, config.segments[i], snapshot.segments.at(i));
    }
    return out.str();
}

}  // namespace tools::shm_inspect
