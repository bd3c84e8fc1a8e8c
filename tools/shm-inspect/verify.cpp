#include <iostream>

#include "commands.hpp"
#include "evidence.hpp"
#include "json.hpp"
#include "lookup.hpp"
#include "program.hpp"
#include "reports.hpp"
#include "table.hpp"
#include "text.hpp"
#include "typeset.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

void print_evidence(const Evidence& evidence) {
    const floe::SamplePlace& place = evidence.place;
    std::cout << "Newest sample of " << floe::printable(evidence.witnesses.front().participant.name)
              << ": " << counted(place.size, "byte") << " at offset " << place.offset << " of\n"
              << floe::printable(place.object)
              << (evidence.inode ? concat(" (inode ", *evidence.inode, ')') : "") << "\n\n";
    Table table({{"SIDE"}, {"PID", Align::right}, {"MAPS IT"}, {"AT ADDRESS"}, {"ACCESS"}});
    for (const Witness& one : evidence.witnesses) {
        Cell answer{one.verdict == Witness::Verdict::unknown ? "cannot tell" : "no",
                    Tone::doubtful};
        if (one.verdict == Witness::Verdict::maps) answer = {"yes", Tone::good};
        const char* access = one.writable ? "read-write" : "read-only";
        table.add_row({concat(one.role, ' ', one.participant.name), concat(one.participant.pid),
                       answer, one.address ? concat("0x", std::hex, *one.address) : "-",
                       one.address ? access : "-"});
    }
    std::cout << table << '\n';
    for (const Witness& one : evidence.witnesses) {
        if (one.reason.empty()) continue;
        std::cout << paragraph("", concat(one.participant.name, ": ", one.reason, '.'));
    }
}

}  // namespace

Status run_verify(const Options& options, const std::string& topic) {
    const auto snapshot = floe::Monitor(options.domain).snapshot();
    if (!snapshot) return fail(snapshot.error());
    const floe::TopicInfo* found = find_topic(*snapshot, topic);
    if (found == nullptr) {
        complain(concat("domain ", snapshot->domain, " has no topic ", quote(topic),
                        "; shm-inspect topics lists them"));
        return Status::problem;
    }
    const Verification result = verify_topic(*snapshot, *found);
    if (options.json) {
        std::cout << to_json(result);
    } else {
        for (const Evidence& evidence : result.samples) print_evidence(evidence);
        std::cout << paragraph("",
                               result.doubt.empty()
                                   ? quote(topic) + " is zero-copy: every side maps the same bytes."
                                   : concat(quote(topic), " is not verified: ", result.doubt, '.'));
    }
    return result.doubt.empty() ? Status::fine : Status::problem;
}

}  // namespace tools::shm_inspect
