#pragma once

// Adding pools and segments to a running domain. The grown config is a new block of the heap, and
// one store makes it the domain's.

#include <string>
#include <vector>

#include "registry/registry.hpp"

namespace floe::detail {

/// What a joiner's config would do to a running domain.
struct Growth {
    /// Fails with `config_mismatch`, whose message is just the difference.
    static Result<Growth> plan(const DomainConfig& running, const Config& wanted,
                               const Credentials& joiner);

    bool is_empty() const noexcept { return grown.pools.size() == first_added; }
    /// The memory that the added pools take at once.
    u64 eager_bytes() const noexcept;

    /// With the registry mutex held since `running` was read.
    Result<void> commit(const Registry& registry) const;

    DomainConfig grown;
    std::size_t first_added = 0;        ///< Among its `pools`.
    std::vector<std::string> messages;  ///< What is added, and what the joiner may not add.
};

}  // namespace floe::detail
