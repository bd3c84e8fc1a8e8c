// Comparing a configuration with that of a running domain.

#include <algorithm>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "config/limit_keys.hpp"

namespace floe {
namespace detail {
namespace {

Error differs(const std::string& setting, const std::string& running, const std::string& here) {
    return {Errc::config_mismatch,
            concat(setting, " is ", running, " in the running domain and ", here, " here")};
}

Result<void> same(const std::string& setting, const std::string& running, const std::string& here) {
    if (running == here) return {};
    return differs(setting, running, here);
}

std::string describe_group(const std::string& group) {
    return group.empty() ? "not set" : quote(group);
}

Result<void> check_general(const Config& running, const Config& here) {
    FLOE_TRY(same("group", describe_group(running.group), describe_group(here.group)));
    FLOE_TRY(
        same("heartbeat_ms", concat(running.heartbeat.count()), concat(here.heartbeat.count())));
    for (const LimitKey& key : limit_keys) {
        const std::uint32_t has = running.limits.*key.field;
        const std::uint32_t wanted = here.limits.*key.field;
        if (wanted > has) return differs(concat("limits.", key.name), concat(has), concat(wanted));
    }
    return {};
}

Result<void> check_alike(const SegmentConfig& running, const SegmentConfig& here) {
    const std::string where = concat(" of segment ", quote(here.name));
    const auto commit = [](Commit when) { return when == Commit::lazy ? "lazy" : "eager"; };
    const auto lock = [](bool locks) { return locks ? "true" : "false"; };
    FLOE_TRY(
        same("the reader" + where, describe_group(running.reader), describe_group(here.reader)));
    FLOE_TRY(
        same("the writer" + where, describe_group(running.writer), describe_group(here.writer)));
    FLOE_TRY(same("the commit" + where, commit(running.commit), commit(here.commit)));
    return same("the lock" + where, lock(running.lock), lock(here.lock));
}

/// With no group of its own a domain admits those of its segments, and that cannot change.
Result<void> check_groups(const Config& running, const SegmentConfig& added) {
    for (const std::string& group : {added.writer, added.reader}) {
        const auto names_it = [&](const SegmentConfig& one) {
            return one.writer == group || one.reader == group;
        };
        if (group.empty() || !running.group.empty() ||
            std::any_of(running.segments.begin(), running.segments.end(), names_it)) {
            continue;
        }
        return Error(Errc::config_mismatch,
                     concat("segment ", quote(added.name), " names the group ", quote(group),
                            " here, which the running domain does not admit"));
    }
    return {};
}

/// Leaves only the chunks that `running` lacks.
void subtract(std::vector<PoolConfig>& pools, const std::vector<PoolConfig>& running) {
    for (PoolConfig& pool : pools) {
        for (const PoolConfig& other : running) {
            if (other.size == pool.size) pool.count -= std::min(pool.count, other.count);
        }
    }
    pools.erase(std::remove_if(pools.begin(), pools.end(),
                               [](const PoolConfig& pool) { return pool.count == 0; }),
                pools.end());
}

Result<std::vector<SegmentConfig>> compare(Config running, const Config& here) {
    FLOE_TRY(check_general(running, here));
    std::vector<SegmentConfig> additions;
    for (SegmentConfig segment : here.segments) {
        if (const std::size_t at = find_segment(running, segment.name);
            at < running.segments.size()) {
            std::vector<PoolConfig>& pools = running.segments[at].pools;
            FLOE_TRY(check_alike(running.segments[at], segment));
            subtract(segment.pools, pools);
            pools.insert(pools.end(), segment.pools.begin(), segment.pools.end());
        } else {
            FLOE_TRY(check_groups(running, segment));
            running.segments.push_back(segment);
        }
        if (!segment.pools.empty()) additions.push_back(std::move(segment));
    }
    if (const auto merged = normalise(std::move(running)); !merged) {
        const std::string fault = merged.error().message();
        return Error(Errc::config_mismatch,
                     "the two together pass a limit: " + fault.substr(0, fault.rfind("; ")));
    }
    return additions;
}

}  // namespace

std::size_t find_segment(const Config& config, const std::string& name) noexcept {
    std::size_t index = 0;
    while (index < config.segments.size() && config.segments[index].name != name) ++index;
    return index;
}

}  // namespace detail

Result<std::vector<SegmentConfig>> Config::additions_to(const Config& running) const noexcept {
    return detail::guarded([&]() -> Result<std::vector<SegmentConfig>> {
        auto theirs = detail::normalise(running);
        if (!theirs) return theirs.error();
        const auto ours = detail::normalise(*this);
        if (!ours) return ours.error();
        return detail::compare(std::move(*theirs), *ours);
    });
}

}  // namespace floe
