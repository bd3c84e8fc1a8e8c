#pragma once

// Closing endpoints and clearing away the dead. None of it takes a lock or touches a chunk: it only
// removes roots. Every step may be repeated, so whoever does it may stop or die anywhere.

#include "platform/domain_locks.hpp"
#include "registry/registry.hpp"

namespace floe::detail {

/// Moves an endpoint on to `phase`, and wakes the peers that may be waiting for it.
template <class Entry>
void close(const Tables& tables, const Occupant<Entry>& endpoint, Phase phase) noexcept;

/// The same for a channel's own writer, which `exit` may have interrupted half-way through a
/// commit.
void close_own(const Tables& tables, const Channel& channel, Phase phase) noexcept;

/// Wakes the same peers, after another change to the channel.
void tell_peers(const Tables& tables, const Channel& channel) noexcept;

/// The second half of closing a subscription: wakes those who wait for it, and closes the channels
/// of its responses. Whoever reuses the entry does it again, since the closer may not have yet.
void release_peers(const Tables& tables, const Subscription& subscription) noexcept;

/// For a channel of responses whose `Lease` says so.
void close_responses(const Channel& channel) noexcept;

/// Finds out who is dead, and cleans up after them. Thread-safe.
class Cleaner {
public:
    Cleaner(const Registry& registry, DomainLocks& locks) noexcept
        : registry_(registry), locks_(locks) {}

    /// Asks the slot's life lock, and cleans up if it is free. True if the participant was dead.
    bool check(u32 slot) const noexcept;

    /// The same for every slot. True if any was dead.
    bool check_all() const noexcept;

private:
    void bury(u32 slot, Tenancy dead) const noexcept;

    const Registry& registry_;
    DomainLocks& locks_;
};

}  // namespace floe::detail
