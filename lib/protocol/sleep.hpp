#pragma once

#include "protocol/wakeups.hpp"

namespace floe::detail {

/// As `wait`, but at the channel's `group_bell`, where one system call wakes many.
inline void wait_in_group(const Subscription& subscription, const Channel& channel, u32 seen,
                          Deadline deadline) noexcept {
    Doorbell& bell = subscription->bell;
    // A waker that sees it asleep raises the group's bell after this has read it.
    const u32 group_seen = channel->group_bell.load(seq_cst);
    bell.sleeping.store(Doorbell::asleep_in_group + channel.index, seq_cst);
    if (bell.wakeups.load(seq_cst) == seen) {
        backend::sleep(bell, channel->group_bell, group_seen, group_mask(subscription), deadline);
    }
    bell.sleeping.store(Doorbell::awake, relaxed);
}

/// Sleeps until `found()` holds, and returns false if the deadline comes first. `arm()` asks the
/// publishers to wake `bell` at their next publish, and `sleep(seen)` waits for that. Whatever else
/// `found` depends on must wake it unasked.
template <class Arm, class Found, class Sleep>
bool sleep_until(const Doorbell& bell, Deadline deadline, Arm arm, Found found, Sleep sleep) {
    do {
        // A link that appears after this read wakes the bell itself.
        const u32 seen = wakeups_of(bell);
        arm();
        // A publisher that misses its bit has put its sample where `found` will see it.
        fence(Fence::arm);
        if (found()) return true;
        sleep(seen);
        if (found()) return true;
    } while (!has_passed(deadline));
    return false;
}

/// The same for one that sleeps at the bell itself.
template <class Arm, class Found>
bool sleep_until(Doorbell& bell, Deadline deadline, Arm arm, Found found) {
    return sleep_until(bell, deadline, arm, found, [&](u32 seen) { wait(bell, seen, deadline); });
}

}  // namespace floe::detail
