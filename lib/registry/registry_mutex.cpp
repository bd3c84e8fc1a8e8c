#include "registry/registry_mutex.hpp"

#include "base/common_errors.hpp"
#include "base/guarded.hpp"
#include "base/text.hpp"
#include "platform/robust_mutex.hpp"

namespace floe::detail {

// The mutex word holds a thread id, which means something only within one PID namespace.
RegistryMutex::RegistryMutex(const Registration& registration, const Cleaner& cleaner,
                             const std::atomic<bool>& shut_down) noexcept
    : registration_(registration), cleaner_(cleaner), shut_down_(shut_down) {
    const u64 own = pid_namespace();
    shares_gate_ = own != 0 && own == registration.registry().domain_config().pid_namespace;
}

// In slices, since nothing can interrupt the wait for a mutex.
Result<void> RegistryMutex::lock(Timeout patience, Deadline latest) {
    constexpr std::chrono::milliseconds slice(50);
    // A process that is stopped inside the gate shuts out only foreigners, so the others' turns
    // tell a foreigner nothing.
    const RegistryHeader& header = registration_.registry().header();
    const Atomic<u32>& turns = shares_gate_ ? header.turns : header.foreign_turns;
    u32 last_turn = turns.load(relaxed);
    Deadline deadline = std::min(latest, deadline_after(patience));
    do {
        const auto locked = try_lock(std::min(deadline, deadline_after(slice)));
        if (!locked) return locked.error();
        if (*locked) return {};
        if (shut_down_.load(relaxed)) return shut_down_error();
        // A long queue, as when hundreds of processes start at once, is no stopped holder.
        if (const u32 turn = turns.load(relaxed); turn != last_turn) {
            last_turn = turn;
            deadline = std::min(latest, deadline_after(patience));
        }
    } while (!has_passed(deadline));
    return blocked();
}

Result<bool> RegistryMutex::try_lock(Deadline deadline) noexcept {
    if (!one_thread_.try_lock_until(deadline)) return false;
    record(LockStage::at_gate);
    auto locked = guarded([&] { return lock_shared_mutex(deadline); });
    if (locked.value_or(false)) return true;
    record(LockStage::outside);
    one_thread_.unlock();
    return locked;
}

Result<bool> RegistryMutex::lock_shared_mutex(Deadline deadline) {
    RegistryHeader& header = registration_.registry().header();
    Atomic<u32>& foreigners = header.has_foreigners;
    if (!shares_gate_) foreigners.store(1, relaxed);
    const Crossing crossing = !shares_gate_                   ? Crossing::alone
                              : foreigners.load(relaxed) != 0 ? Crossing::yielding
                                                              : Crossing::shared;
    if (auto entered = registration_.locks().enter_gate(crossing, deadline);
        !entered.value_or(false)) {
        return entered;
    }
    record(LockStage::at_mutex);
    const RobustMutex::Outcome outcome = RobustMutex(header.mutex).lock(deadline);
    if (!holds(outcome)) {
        registration_.locks().leave_gate();
        if (outcome == RobustMutex::Outcome::busy) return false;
        return registration_.registry().corruption("the mutex");
    }
    record(LockStage::holding);
    header.turns.fetch_add(1, relaxed);
    if (!shares_gate_) header.foreign_turns.fetch_add(1, relaxed);
    // Every change commits with one store, so there is nothing to repair but the death itself.
    if (outcome == RobustMutex::Outcome::owner_died) cleaner_.check_all();
    return true;
}

void RegistryMutex::unlock() noexcept {
    RobustMutex(registration_.registry().header().mutex).unlock();
    record(LockStage::at_mutex);
    registration_.locks().leave_gate();
    record(LockStage::outside);
    one_thread_.unlock();
    fence(Fence::made);
}

void RegistryMutex::record(LockStage stage) const noexcept {
    registration_.registry()
        .participant(registration_.slot())
        .lock_stage.store(static_cast<u32>(stage), relaxed);
}

Error RegistryMutex::blocked() const {
    const Registry& registry = registration_.registry();
    cleaner_.check_all();
    // A stage is recorded an instant after it is reached, so those furthest in are the suspects.
    std::string holders;
    u32 furthest = static_cast<u32>(LockStage::at_gate);
    for (u32 slot = 0; slot < registry.participant_count(); ++slot) {
        const u32 stage = registry.participant(slot).lock_stage.load(relaxed);
        if (stage < furthest || !registry.heartbeat(slot).tenancy.load().is_open()) continue;
        if (stage > furthest) holders.clear();
        furthest = stage;
        holders += concat(holders.empty() ? "" : " or ", registry.describe(slot));
    }
    return {Errc::timed_out,
            concat("the registry of domain '", registry.domain(), "' is held by ",
                   holders.empty() ? "a participant that has just let go" : holders,
                   "; resume or end it if it is stopped, or raise registry_timeout")};
}

}  // namespace floe::detail
