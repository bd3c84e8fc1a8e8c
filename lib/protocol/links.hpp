#pragma once

// Making and ending links. All of it needs the registry mutex, and each change commits with one
// store of the link's state, so its holder may die anywhere.

#include "protocol/tables.hpp"

namespace floe::detail {

/// Links the subscriber to the channel, up to `history` samples back, or records why it cannot be.
/// False if either side has no room.
bool link_up(const Tables& tables, const Channel& channel, const Subscription& subscription,
             LinkKind kind, u32 history) noexcept;

/// Ends every link to a channel that is no longer open. What was unread counts as lost.
void unlink_all(const Tables& tables, const Channel& channel) noexcept;

}  // namespace floe::detail
