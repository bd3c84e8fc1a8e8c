#include "registry/domain_config.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "platform/accounts.hpp"
#include "platform/process.hpp"

namespace floe::detail {
namespace {

Result<void> add_group(std::vector<gid_t>& groups, const std::string& name) {
    if (name.empty()) return {};
    const auto group = find_group(name);
    if (!group) {
        return Error(Errc::bad_config, concat("there is no group '", name,
                                              "'; create it, or correct the configuration"));
    }
    if (std::find(groups.begin(), groups.end(), *group) == groups.end()) groups.push_back(*group);
    return {};
}

bool in_any(const std::vector<gid_t>& groups, const Credentials& who) noexcept {
    return !groups.empty() &&
           (who.user == 0 || std::find_first_of(groups.begin(), groups.end(), who.groups.begin(),
                                                who.groups.end()) != groups.end());
}

}  // namespace

Result<DomainConfig> draw_up(Config config) {
    DomainConfig domain{std::move(config), unique_number(), pid_namespace(), geteuid(), {}, {}, {}};
    FLOE_TRY(add_group(domain.registry.writers, domain.config.group));
    for (const SegmentConfig& segment : std::exchange(domain.config.segments, {})) {
        FLOE_TRY(add_segment(domain, segment));
        add_pools(domain, domain.grants.size() - 1, segment.pools);
        if (!domain.config.group.empty()) continue;
        FLOE_TRY(add_group(domain.registry.writers, segment.writer));
        FLOE_TRY(add_group(domain.registry.writers, segment.reader));
    }
    return domain;
}

std::optional<DomainConfig> read_domain_config(std::string_view bytes) {
    auto domain = decode_domain_config(bytes);
    if (!domain || domain->config.segments.empty() || !has_room_for_pools(*domain))
        return std::nullopt;
    for (const PoolEntry& entry : domain->pools) {
        if (entry.segment >= domain->config.segments.size()) return std::nullopt;
        domain->config.segments[entry.segment].pools.push_back(entry.pool);
    }
    auto config = normalise(std::move(domain->config));
    if (!config || config->segments.size() != domain->grants.size()) return std::nullopt;
    domain->config = std::move(*config);
    return domain;
}

Result<void> add_segment(DomainConfig& domain, const SegmentConfig& segment) {
    domain.config.segments.push_back(segment);
    Grant& grant = domain.grants.emplace_back();
    if (segment.writer.empty() && !domain.config.group.empty())
        grant.writers = domain.registry.writers;
    FLOE_TRY(add_group(grant.writers, segment.writer));
    return add_group(grant.readers, segment.reader);
}

void add_pools(DomainConfig& domain, std::size_t segment, const std::vector<PoolConfig>& pools) {
    for (const PoolConfig& pool : pools) {
        for (u64 left = pool.count; left != 0; left -= domain.pools.back().pool.count) {
            domain.pools.push_back({static_cast<u32>(segment),
                                    {pool.size, std::min<u64>(left, ChunkRef::most_chunks)}});
        }
    }
}

bool has_room_for_pools(const DomainConfig& domain) noexcept {
    std::array<u32, Config::max_segments> counts{};
    for (const PoolEntry& entry : domain.pools) {
        if (entry.segment >= counts.size() || ++counts[entry.segment] > ChunkRef::most_pools ||
            entry.pool.count > ChunkRef::most_chunks) {
            return false;
        }
    }
    return domain.pools.size() <= PoolRecord::most;
}

Credentials own_credentials() {
    return {geteuid(), own_groups()};
}

bool admits_this_process(const DomainConfig& domain) {
    return rights_to(domain.registry, domain.creator, own_credentials()) == Rights::write;
}

Rights rights_to(const Grant& grant, uid_t creator, const Credentials& who) noexcept {
    if (grant.writers.empty() ? who.user == creator : in_any(grant.writers, who))
        return Rights::write;
    return in_any(grant.readers, who) ? Rights::read : Rights::none;
}

Segment::Access access_to(const DomainConfig& domain, std::size_t segment, const Credentials& who) {
    const Grant& grant = domain.grants[segment];
    // A segment has one group of writers at most, so the order of those does not matter.
    return {grant, domain.creator, rights_to(grant, domain.creator, who),
            grant.writers == domain.registry.writers};
}

std::string groups_that_may_join(const DomainConfig& domain) {
    const Config& config = domain.config;
    if (!config.group.empty()) return quote(config.group);
    std::string names;
    for (const SegmentConfig& segment : config.segments) {
        for (const std::string& group : {segment.writer, segment.reader}) {
            if (group.empty() || names.find(quote(group)) != std::string::npos) continue;
            names += concat(names.empty() ? "" : ", ", quote(group));
        }
    }
    return names;
}

}  // namespace floe::detail
