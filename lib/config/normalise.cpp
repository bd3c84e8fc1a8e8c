#include <algorithm>
#include <map>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/check.hpp"
#include "config/config.hpp"
#include "platform/backend.hpp"

namespace floe::detail {
namespace {

void name_unnamed(std::vector<SegmentConfig>& segments) {
    const auto count_named = [&segments](const std::string& name) {
        return std::count_if(segments.begin(), segments.end(),
                             [&name](const SegmentConfig& other) { return other.name == name; });
    };
    const bool only_one = count_named("") == 1;
    for (std::size_t index = 0; index < segments.size(); ++index) {
        SegmentConfig& segment = segments[index];
        if (!segment.name.empty()) continue;
        std::string name = only_one && count_named("default") == 0 ? "default" : segment.writer;
        for (std::size_t number = index + 1; name.empty() || count_named(name) != 0; ++number) {
            name = concat("segment", number);
        }
        segment.name = std::move(name);
    }
}

void sort_and_merge(std::vector<PoolConfig>& pools) {
    std::map<std::uint64_t, std::uint64_t> counts;
    for (const PoolConfig& pool : pools) counts[pool.size] += pool.count;
    pools.clear();
    for (const auto& [size, count] : counts) pools.push_back({size, count});
}

}  // namespace

Result<Config> normalise(Config config) {
    if (config.limits.registry_mib == 0) config.limits.registry_mib = backend::default_registry_mib;
    // Checked first, so that a message counts segments and pools as the user gave them.
    if (const auto fault = first_fault(config)) return Error(Errc::bad_config, fault->text);

    if (config.segments.empty()) config.segments = Config::builtin().segments;
    if (config.segments.empty()) return heap_exhausted();
    name_unnamed(config.segments);
    for (SegmentConfig& segment : config.segments) sort_and_merge(segment.pools);
    return config;
}

}  // namespace floe::detail
