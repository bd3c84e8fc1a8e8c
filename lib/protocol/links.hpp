#pragma once

// Making and ending links. All of it needs the registry mutex, and each change commits with one
// store of the link's state, so its holder may die anywhere.

#include "protocol/tables.hpp"

namespace floe::detail {

/// The index that the next link, or backlink, would get. Its list must have a page for that before
/// `link_up`.
u32 next_link(const Tables& tables, const Subscription& subscription) noexcept;
u32 next_backlink(const Tables& tables, const Channel& channel) noexcept;

/// What a new subscriber gets of a withdrawn channel's history.
enum class IfWithdrawn { nothing, all_at_offer };

/// Links the subscriber to the channel, up to `history` samples back, or records why it cannot be.
/// The channel must have a ring for the subscriber's depth. False if either side has no room.
bool link_up(const Tables& tables, const Channel& channel, const Subscription& subscription,
             LinkKind kind, u32 history, IfWithdrawn rule = IfWithdrawn::nothing) noexcept;

/// Ends one link to a channel that is no longer open, or all. What was unread counts as lost.
void unlink(const Tables& tables, const Channel& channel, const Reader& reader) noexcept;
void unlink_all(const Tables& tables, const Channel& channel) noexcept;

}  // namespace floe::detail
