#pragma once

// What follows from a `DomainConfig`: who may join, and who may use which segment.

#include <string>

#include "format/encoding.hpp"
#include "platform/grant.hpp"

namespace floe::detail {

/// For a new domain. `config` must be normalised.
Result<DomainConfig> draw_up(Config config);

/// Nothing if the bytes are not a valid one.
std::optional<DomainConfig> read_domain_config(std::string_view bytes);

bool admits_this_process(const DomainConfig& domain);
Rights rights_to(const DomainConfig& domain, std::size_t segment);

/// Whether all who may write the registry may write the segment too. Only then may its small
/// samples lie in rings, which are in the registry.
bool is_open_to_all(const DomainConfig& domain, std::size_t segment) noexcept;

/// For a message.
std::string groups_that_may_join(const DomainConfig& domain);

}  // namespace floe::detail
