#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/numbers.hpp"
#include "floe/result.hpp"
#include "platform/clock.hpp"
#include "platform/grant.hpp"

namespace floe::detail {

/// Root may look at, and clear away, another user's private domain, but not join it.
enum class Opener { participant, janitor };

/// How to pass the gate. One who yields shares it, but lets in those who wait to be alone.
enum class Crossing { shared, yielding, alone };

/// How one has the join lock, if at all.
enum class Admission { none, shared, alone };

/// The locks of one domain that the kernel ends when their holder dies. They work whatever the
/// registry holds, so they also guard its creation and removal.
///
/// - The **join lock** lets in one process at a time to create or remove the domain. Those who join
/// a
///   running one may share it.
/// - A **life lock** for each participant slot is held for as long as that participant lives.
/// - The **gate** keeps PID namespaces apart in front of the registry mutex.
class DomainLocks {
public:
    /// Opens the locks of the registry called `name`. If there are none it makes them for
    /// `grant`, and without one fails with `no_such_domain`.
    static Result<std::unique_ptr<DomainLocks>> open(const std::string& name, const Grant* grant,
                                                     Opener opener = Opener::participant);

    /// Opens them for `is_alive` and `anyone_alive` only.
    static Result<std::unique_ptr<DomainLocks>> inspect(const std::string& name);

    DomainLocks() = default;
    DomainLocks(const DomainLocks&) = delete;
    DomainLocks& operator=(const DomainLocks&) = delete;
    virtual ~DomainLocks() = default;

    /// Of the object that holds the locks.
    virtual const FileFacts& facts() const noexcept = 0;
    virtual bool is_in_reach() const noexcept = 0;
    virtual bool was_unlinked() const noexcept = 0;

    /// With the join lock: unlinks the registry and the locks. False if they are another user's.
    virtual bool remove() = 0;

    /// Alone, and without waiting.
    virtual bool try_take_join_lock() noexcept = 0;
    /// Shared only if the domain had a participant a moment ago.
    virtual Admission take_join_lock(Deadline deadline) = 0;
    virtual void release_join_lock() noexcept = 0;
    /// The process id of whoever has the join lock, or 0.
    virtual std::int64_t join_lock_holder() const noexcept = 0;

    /// With the join lock: keeps other joiners from `slot` until `release_join_lock`. False if one
    /// was first.
    virtual bool claim(u32 slot) noexcept = 0;
    /// With the join lock: takes the life lock of `slot`. False if another has it.
    virtual Result<bool> begin_life(u32 slot) = 0;
    virtual void end_life() noexcept = 0;

    /// False only on the kernel's word that the holder can no longer touch shared memory.
    virtual bool is_alive(u32 slot) noexcept = 0;
    virtual bool anyone_alive() noexcept = 0;

    /// One thread at a time. Those who share it must all be of one PID namespace. False at the
    /// deadline.
    virtual Result<bool> enter_gate(Crossing crossing, Deadline deadline) = 0;
    virtual void leave_gate() noexcept = 0;
};

}  // namespace floe::detail
