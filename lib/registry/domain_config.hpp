#pragma once

// What follows from a `DomainConfig`: who may join, and who may use which segment.

#include <string>

#include "format/encoding.hpp"
#include "pool/segment.hpp"

namespace floe::detail {

/// For a new domain. `config` must be normalised.
Result<DomainConfig> draw_up(Config config);

/// Nothing if the bytes are not a valid one.
std::optional<DomainConfig> read_domain_config(std::string_view bytes);

/// Appends a segment that has no pool yet.
Result<void> add_segment(DomainConfig& domain, const SegmentConfig& segment);
/// Appends to its `pools`, and leaves its `config` as it is.
void add_pools(DomainConfig& domain, std::size_t segment, const std::vector<PoolConfig>& pools);
/// Whether each of its pools can have a number and a record.
bool has_room_for_pools(const DomainConfig& domain) noexcept;

Credentials own_credentials();
bool admits_this_process(const DomainConfig& domain);
Rights rights_to(const Grant& grant, uid_t creator, const Credentials& who) noexcept;
Segment::Access access_to(const DomainConfig& domain, std::size_t segment, const Credentials& who);

/// For a message.
std::string groups_that_may_join(const DomainConfig& domain);

}  // namespace floe::detail
