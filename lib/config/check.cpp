#include "config/check.hpp"

#include <map>

#include "base/text.hpp"
#include "config/limit_keys.hpp"

namespace floe::detail {
namespace {

/// Far enough below 2^63 that the chunks' headers and padding cannot overflow a file offset.
constexpr std::uint64_t max_total_bytes = std::uint64_t{1} << 60;

/// What the segments checked so far add up to.
struct Totals {
    std::uint64_t bytes = 0;
    std::size_t pools = 0;
};

template <class Number>
std::optional<Fault> range_fault(const char* key, Number value, Number max) {
    if (value >= 1 && value <= max) return std::nullopt;
    return Fault{concat(key, " is ", value, "; use a number from 1 to ", max), key};
}

std::optional<Fault> name_fault(const char* key, const std::string& name) {
    if (name.size() > SegmentConfig::max_name_length) {
        return Fault{concat(key, " is ", name.size(), " bytes long; use at most ",
                            SegmentConfig::max_name_length),
                     key};
    }
    if (name.find('\0') != std::string::npos) {
        return Fault{concat(key, " holds a NUL character; remove it"), key};
    }
    return std::nullopt;
}

/// Checks `pool`, and adds it to `totals` and to `counts`, its segment's chunks by size.
std::optional<Fault> pool_fault(const PoolConfig& pool,
                                std::map<std::uint64_t, std::uint64_t>& counts, Totals& totals) {
    if (auto fault = range_fault("size", pool.size, PoolConfig::max_size)) return fault;
    if (auto fault = range_fault("count", pool.count, PoolConfig::max_count)) return fault;
    if (pool.count > (max_total_bytes - totals.bytes) / pool.size) {
        return Fault{concat(pool.count, " chunks of ", pool.size,
                            " bytes take the total past 2^60 bytes; use fewer or smaller chunks"),
                     "count"};
    }
    totals.bytes += pool.size * pool.count;

    std::uint64_t& merged = counts[pool.size];
    if (merged == 0) ++totals.pools;
    merged += pool.count;
    if (merged > PoolConfig::max_count) {
        return Fault{concat("the pools of size ", pool.size, " have ", merged,
                            " chunks together; use at most ", PoolConfig::max_count),
                     "count"};
    }
    if (counts.size() > SegmentConfig::max_pools) {
        return Fault{concat("a segment can have at most ", SegmentConfig::max_pools,
                            " pools of different sizes; use fewer sizes or another segment"),
                     ""};
    }
    if (totals.pools > Config::max_pools) {
        return Fault{concat("all segments together can have at most ", Config::max_pools,
                            " pools; use fewer sizes"),
                     ""};
    }
    return std::nullopt;
}

std::optional<Fault> segment_fault(const Config& config, std::size_t index, Totals& totals) {
    const SegmentConfig& segment = config.segments[index];
    if (index >= Config::max_segments) {
        return Fault{concat("there can be at most ", Config::max_segments, " segments; merge some"),
                     ""};
    }
    if (auto fault = name_fault("name", segment.name)) return fault;
    if (auto fault = name_fault("reader", segment.reader)) return fault;
    if (auto fault = name_fault("writer", segment.writer)) return fault;
    for (std::size_t other = 0; other < index && !segment.name.empty(); ++other) {
        if (config.segments[other].name == segment.name) {
            return Fault{concat("segments ", other + 1, " and ", index + 1,
                                " have the same name; rename one"),
                         "name"};
        }
    }
    if (segment.lock && segment.commit == Commit::lazy) {
        return Fault{"a lazy segment cannot be locked; remove lock, or set commit = \"eager\"",
                     "lock"};
    }
    if (segment.commit != Commit::eager && segment.commit != Commit::lazy) {
        return Fault{"commit has no valid value; use eager or lazy", "commit"};
    }
    if (segment.pools.empty()) return Fault{"it has no pool; add at least one", ""};

    std::map<std::uint64_t, std::uint64_t> counts;
    for (std::size_t pool = 0; pool < segment.pools.size(); ++pool) {
        if (auto fault = pool_fault(segment.pools[pool], counts, totals)) {
            fault->pool = pool;
            return fault;
        }
    }
    return std::nullopt;
}

/// By its name where that is fit to show, else by its position.
std::string describe_segment(const std::string& name, std::size_t index) {
    const bool show_name = !name.empty() && !name_fault("name", name);
    return concat("segment ", show_name ? quote(name) : concat(index + 1));
}

}  // namespace

std::optional<Fault> first_fault(const Config& config) {
    if (auto fault = name_fault("group", config.group)) return fault;
    if (auto fault =
            range_fault("heartbeat_ms", config.heartbeat.count(), Config::max_heartbeat.count())) {
        return fault;
    }
    for (const LimitKey& key : limit_keys) {
        if (key.field == &Limits::registry_mib && config.limits.registry_mib == 0) continue;
        if (auto fault = range_fault(key.name, config.limits.*key.field, key.max)) {
            fault->text.insert(0, "limits.");
            return fault;
        }
    }
    Totals totals;
    for (std::size_t index = 0; index < config.segments.size(); ++index) {
        if (auto fault = segment_fault(config, index, totals)) {
            fault->segment = index;
            fault->text =
                concat(describe_segment(config.segments[index].name, index),
                       fault->pool ? concat(", pool ", *fault->pool + 1) : "", ": ", fault->text);
            return fault;
        }
    }
    return std::nullopt;
}

}  // namespace floe::detail
