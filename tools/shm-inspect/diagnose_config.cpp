#include "diagnoses.hpp"
#include "memory.hpp"
#include "shm_files.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {

void check_config_file(const floe::Snapshot& snapshot, Findings& findings) {
    const std::string path = floe::Config::default_path(snapshot.domain).value_or("");
    if (path.empty()) return;
    const auto keeps_out = [&](const char* code, const std::string& cause, const std::string& fix) {
        findings.push_back(
            {Severity::problem, code,
             concat("A program that starts now reads ", path, ", and could not join: ", cause, '.'),
             fix});
    };
    const auto config = floe::Config::load(path);
    if (!config) return keeps_out("bad_config", config.error().message(), "Correct the file.");
    const char* restart = "Undo that change, or stop every participant before any starts again.";
    floe::Config lacking;
    auto additions = config->additions_to(snapshot.config);
    if (!additions) {
        return keeps_out(floe::to_string(additions.error().code()), additions.error().message(),
                         restart);
    }
    lacking.segments = std::move(*additions);
    if (lacking.segments.empty()) return;

    for (const auto& segment : snapshot.segments) {
        for (const auto& added : lacking.segments) {
            if (added.name != segment.name || added.pools.size() <= segment.additions_left)
                continue;
            return keeps_out("config_mismatch",
                             concat("segment ", quote(added.name), " has grown too often"),
                             restart);
        }
    }
    const Space space = shm_space();
    const std::uint64_t room = space.total - space.used + yielding_memory_of(snapshot);
    if (space.total != 0 && eager_memory_of(lacking) > room) {
        return keeps_out("out_of_memory",
                         concat("it adds ", rounded_size(eager_memory_of(lacking)), ", and ",
                                shm_directory, " has room for ", rounded_size(room)),
                         concat("Lower the counts, or enlarge ", shm_directory, '.'));
    }
    findings.push_back({Severity::note, "config_not_applied",
                        concat(path, " would add ", describe_chunks(lacking.segments), '.'),
                        concat("Run shm-inspect config ", path,
                               " --apply, or restart a program that may publish there.")});
}

}  // namespace tools::shm_inspect
