#pragma once

// A closed channel keeps its entry until its samples have been taken. These keep a subscriber that
// has stopped from piling such channels up. All need the registry mutex.

#include "registry/entries.hpp"

namespace floe::detail {

/// Before a new channel of `address` is linked to the subscription. A `keep_latest` one loses its
/// oldest closed channels past `publishers_per_topic`. For a lossless one this fails instead, and
/// also if too many wait for its participant on all topics together. The error is `timed_out` if
/// the caller has `patience`, and otherwise `limit_reached`.
Result<void> limit_backlog(const EndpointContext& context, const Address& address,
                           const Subscription& subscription, Timeout patience);

/// For a table that is full: of these, which must be some, the oldest on the topic that has the
/// most, and if possible one that only patterns wait for.
Channel choose_to_drop(const Tables& tables, const std::vector<Channel>& closed);

/// For a heap that is full: gives up one closed channel that only `keep_latest` subscribers wait
/// for. False if there is none.
bool drop_unread(const Tables& tables);

/// Moves the unread samples of those that are closed to rings of just their size.
void shrink_closed(const Registry& registry, const std::vector<Channel>& channels);

}  // namespace floe::detail
