#include "registry/domain_config.hpp"

#include <unistd.h>

#include <algorithm>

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

bool in_any(const std::vector<gid_t>& groups) {
    return !groups.empty() &&
           (geteuid() == 0 || std::any_of(groups.begin(), groups.end(), in_group));
}

bool may_write(const DomainConfig& domain, const Grant& grant) {
    return grant.writers.empty() ? geteuid() == domain.creator : in_any(grant.writers);
}

}  // namespace

Result<DomainConfig> draw_up(Config config) {
    DomainConfig domain{std::move(config), unique_number(), pid_namespace(), geteuid(), {}, {}};
    const std::string& general = domain.config.group;
    FLOE_TRY(add_group(domain.registry.writers, general));
    for (const SegmentConfig& segment : domain.config.segments) {
        Grant& grant = domain.grants.emplace_back();
        FLOE_TRY(add_group(grant.writers, segment.writer.empty() ? general : segment.writer));
        FLOE_TRY(add_group(grant.readers, segment.reader));
        if (!general.empty()) continue;
        FLOE_TRY(add_group(domain.registry.writers, segment.writer));
        FLOE_TRY(add_group(domain.registry.writers, segment.reader));
    }
    return domain;
}

std::optional<DomainConfig> read_domain_config(std::string_view bytes) {
    auto domain = decode_domain_config(bytes);
    if (!domain) return std::nullopt;
    auto config = normalise(std::move(domain->config));
    if (!config || config->segments.size() != domain->grants.size()) return std::nullopt;
    domain->config = std::move(*config);
    return domain;
}

bool admits_this_process(const DomainConfig& domain) {
    return may_write(domain, domain.registry);
}

Rights rights_to(const DomainConfig& domain, std::size_t segment) {
    const Grant& grant = domain.grants[segment];
    return may_write(domain, grant) ? Rights::write
           : in_any(grant.readers)  ? Rights::read
                                    : Rights::none;
}

bool is_open_to_all(const DomainConfig& domain, std::size_t segment) noexcept {
    // A segment has one group of writers at most.
    return domain.grants[segment].writers == domain.registry.writers;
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
