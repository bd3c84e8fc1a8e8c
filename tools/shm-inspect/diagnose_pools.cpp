#include "diagnoses.hpp"
#include "lookup.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

void check_pool(const floe::Snapshot& snapshot, const std::string& segment,
                const floe::PoolInfo& pool, Findings& findings) {
    const std::string name = concat("The ", exact_size(pool.size), " pool of ", quote(segment));
    const std::string resize =
        "raise the pool's count: shm-inspect config --suggest sizes it, and --apply adds the "
        "chunks.";
    if (pool.used && is_nearly_full(*pool.used, pool.count)) {
        constexpr std::size_t most_named = 3;
        std::string cause =
            concat(name, " has ", *pool.used, " of its ", counted(pool.count, "chunk"), " in use.");
        const auto holders = ranked_holders(pool);
        for (std::size_t i = 0; i < holders.size() && i < most_named; ++i) {
            cause += concat(' ', describe_holder(snapshot, holders[i]), '.');
        }
        findings.push_back({Severity::problem, "pool_full", cause,
                            "Have the holders release chunks sooner, or " + resize});
    }
    if (pool.failed_loans != 0) {
        findings.push_back({Severity::problem, "failed_loans",
                            concat(name, " has refused ", counted(pool.failed_loans, "loan"),
                                   " since the domain started, at a peak of ", pool.peak,
                                   " of its ", counted(pool.count, "chunk"), '.'),
                            pool.peak < pool.count ? concat("It could not grow. Make room in ",
                                                            shm_directory, ", or enlarge it.")
                                                   : "Hold fewer samples, or " + resize});
    }
}

}  // namespace

void check_pools(const floe::Snapshot& snapshot, Findings& findings) {
    for (const auto& segment : snapshot.segments) {
        bool unreadable = false;
        for (const auto& pool : segment.pools) {
            check_pool(snapshot, segment.name, pool, findings);
            unreadable = unreadable || (!pool.used && file_id(pool.object));
        }
        if (!unreadable) continue;
        findings.push_back({Severity::note, "not_checked",
                            concat("This user may not read segment ", quote(segment.name),
                                   ", so the use of its pools is not known."),
                            "Run doctor as root, or in a group that may read it."});
    }
}

}  // namespace tools::shm_inspect
