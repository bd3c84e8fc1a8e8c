#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>

#include <floe/sample.hpp>
#include <floe/snapshot.hpp>

#include "commands.hpp"
#include "config_text.hpp"
#include "json.hpp"
#include "program.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

/// The chunks that `pool` should have for publishers of a fixed size that have sent nothing yet.
/// Without any pool that fits, they could not even be created.
std::uint64_t reserve_for_idle(const floe::Snapshot& snapshot, const floe::SegmentInfo& segment,
                               const floe::PoolInfo& pool) {
    std::uint64_t chunks = 0;
    for (const auto& topic : snapshot.topics) {
        for (const auto& one : topic.publishers) {
            if (one.segment != segment.name || !one.type.has_fixed_size() || one.published != 0)
                continue;
            const std::uint64_t step = std::max(one.type.payload.alignment, 1U);
            const std::uint64_t header =
                one.type.header.size > floe::max_free_header_size ? one.type.header.size : 0;
            const std::uint64_t size = (header + step - 1) / step * step + one.type.payload.size;
            const auto fitting = std::find_if(segment.pools.begin(), segment.pools.end(),
                                              [&](const auto& any) { return any.size >= size; });
            if (fitting == segment.pools.end() || fitting->size != pool.size) continue;
            chunks += floe::PublisherOptions().max_loans + one.history;
        }
    }
    return chunks;
}

std::uint64_t suggested_count(const floe::PoolInfo& pool, std::uint64_t reserve,
                              unsigned headroom_percent) {
    const std::uint64_t demand = std::min(pool.peak + reserve, pool.count);
    std::uint64_t count = demand + (demand * headroom_percent + 99) / 100;
    // The peak of a pool that ran out is only its limit.
    if (pool.failed_loans != 0) count = std::max({count, 2 * pool.peak, std::uint64_t{1}});
    return std::min(count, floe::PoolConfig::max_count);
}

floe::Config sized_from_peaks(const floe::Snapshot& snapshot, unsigned headroom_percent) {
    floe::Config config = snapshot.config;
    for (std::size_t i = 0; i < config.segments.size(); ++i) {
        const floe::SegmentInfo& segment = snapshot.segments.at(i);
        std::vector<floe::PoolConfig> pools;
        for (const auto& pool : segment.pools) {
            const std::uint64_t reserve = reserve_for_idle(snapshot, segment, pool);
            const std::uint64_t count = suggested_count(pool, reserve, headroom_percent);
            if (count != 0) pools.push_back({pool.size, count});
        }
        // Of a segment that nobody has used, nothing is known.
        if (!pools.empty()) config.segments[i].pools = std::move(pools);
    }
    return config;
}

Status write_new_file(const std::string& path, const std::string& text) {
    std::FILE* file = std::fopen(path.c_str(), "wx");
    const bool written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
    if (file != nullptr && std::fclose(file) == 0 && written) return Status::fine;
    const int reason = errno;
    if (file != nullptr) std::remove(path.c_str());
    complain(concat("cannot write ", path, ": ", std::generic_category().message(reason),
                    "; name a new file in a writable directory"));
    return Status::problem;
}

}  // namespace

Status suggest_config(const Options& options, const std::string& path, unsigned headroom_percent) {
    const auto snapshot = floe::Monitor(options.domain).snapshot();
    if (!snapshot) return fail(snapshot.error());
    const floe::Config config = sized_from_peaks(*snapshot, headroom_percent);
    if (!path.empty()) {
        const Status status = write_new_file(path, to_toml(config, *snapshot, headroom_percent));
        return status == Status::fine ? check_config(options, path) : status;
    }
    std::cout << (options.json ? to_json(config) : to_toml(config, *snapshot, headroom_percent));
    return Status::fine;
}

}  // namespace tools::shm_inspect
