#include "platform/doorbell.hpp"

#include "platform/linux/futex.hpp"

namespace floe::detail {

Result<void> create(Doorbell& /*bell*/) noexcept {
    return {};
}

void destroy(Doorbell& /*bell*/) noexcept {}

namespace backend {

const bool has_groups = true;

void wake(Doorbell& bell) noexcept {
    futex_wake(bell.wakeups, 1, ~0U);
}

void wake_group(Atomic<u32>& word, u32 mask) noexcept {
    futex_wake(word, INT_MAX, mask);
}

void sleep(Doorbell& /*bell*/, Atomic<u32>& word, u32 seen, u32 mask, Deadline deadline) noexcept {
    futex_wait(word, seen, mask, deadline);
}

}  // namespace backend
}  // namespace floe::detail
