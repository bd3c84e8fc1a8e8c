#pragma once

// Closing endpoints and clearing away the dead. None of it takes a lock or touches a chunk: it only
// removes roots. Every step may be repeated, so whoever does it may stop or die anywhere.

#include "platform/domain_locks.hpp"
#include "registry/registry.hpp"

namespace floe::detail {

/// Moves an endpoint on to `phase`, and wakes the peers that may be waiting for it.
template <class Entry>
void close(const Registry& registry, const Occupant<Entry>& endpoint, Phase phase) noexcept;

/// The same for a channel whose publisher may have ended half-way through a commit: by its death,
/// or by `exit` in a signal handler.
void close_written(const Registry& registry, const Channel& channel, Phase phase) noexcept;

/// Offers or withdraws an endpoint, and wakes the same peers.
template <class Entry>
void set_offered(const Registry& registry, const Occupant<Entry>& endpoint, bool offered) noexcept;

/// The second half of closing a subscription: wakes those who wait for it, and ends its sessions,
/// its children and its traces.
void release_peers(const Registry& registry, const Subscription& subscription) noexcept;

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
    void clean_up(u32 slot, Tenancy dead) const noexcept;

    const Registry& registry_;
    DomainLocks& locks_;
};

}  // namespace floe::detail
