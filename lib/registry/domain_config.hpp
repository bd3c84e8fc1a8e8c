#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "floe/config.hpp"
#include "platform/grant.hpp"
#include "pool/segment.hpp"

namespace floe::detail {

/// What a domain's creator fixes for its whole life. Groups are kept as ids, since members in
/// containers may not share a group database.
struct DomainConfig {
    Config config;
    u64 generation = 0;  ///< Random, and part of the name of every pool.
    u64 pid_namespace = 0;
    uid_t creator = 0;
    Grant members;              ///< Who may join.
    std::vector<Grant> grants;  ///< For each segment.

    /// For a new domain. `config` must be normalised.
    static Result<DomainConfig> draw_up(Config config);

    std::string encode() const;
    /// Nothing if the bytes are not a valid charter.
    static std::optional<DomainConfig> decode(std::string_view bytes);

    bool admits_this_process() const;
    Rights rights_to(std::size_t segment) const;
    /// The groups that may join, for a message.
    std::string member_groups() const;
};

}  // namespace floe::detail
