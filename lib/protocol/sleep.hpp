#pragma once

#include "platform/doorbell.hpp"

namespace floe::detail {

/// Sleeps at `bell` until `found()` holds, and returns false if the deadline comes first. `arm()`
/// asks the publishers to ring at their next publish. Whatever else `found` depends on must ring
/// unasked.
template <class Arm, class Found>
bool sleep_until(Doorbell& bell, Deadline deadline, Arm arm, Found found) {
    do {
        // A link that appears after this read rings the bell itself.
        const u32 seen = bell.read();
        arm();
        // A publisher that misses its bit has put its sample where `found` will see it.
        fence(Fence::arm);
        if (found()) return true;
        bell.wait(seen, deadline);
        if (found()) return true;
    } while (!has_passed(deadline));
    return false;
}

}  // namespace floe::detail
