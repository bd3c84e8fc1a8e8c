// The doorbell's back end: the checker's futex.

#include "platform/doorbell.hpp"

namespace floe::detail::backend {

const bool has_groups = true;

void wake(Doorbell& bell) noexcept {
    model::futex_wake(bell.wakeups.cell);
}

void wake_group(Atomic<u32>& word, u32 /*mask*/) noexcept {
    model::futex_wake(word.cell);
}

void sleep(Doorbell& /*bell*/, Atomic<u32>& word, u32 seen, u32 /*mask*/,
           Deadline /*deadline*/) noexcept {
    model::futex_wait(word.cell, seen);
}

}  // namespace floe::detail::backend
