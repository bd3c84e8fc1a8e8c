#include "platform/mapping_guard.hpp"

#include "base/atomic.hpp"
#include "platform/clock.hpp"
#include "platform/closing.hpp"

namespace floe::detail {
namespace {

// New guards are steered away from the counter that is being awaited, so that it reaches 0 however
// many keep coming.
std::atomic<unsigned> guards[2];
std::atomic<unsigned> counter_for_new_guards{0};

}  // namespace

// Sequentially consistent: either the guard is counted here, or its maker sees the pointer cleared.
MappingGuard::MappingGuard() noexcept : counter_(counter_for_new_guards.load(relaxed)) {
    guards[counter_].fetch_add(1, seq_cst);
}

MappingGuard::~MappingGuard() {
    guards[counter_].fetch_sub(1, seq_cst);
}

void MappingGuard::await_all() noexcept {
    for (const unsigned counter : {0U, 1U}) {
        counter_for_new_guards.store(1 - counter, relaxed);
        const auto has_ended = [&] { return guards[counter].load(seq_cst) == 0; };
        while (!poll_until(deadline_after(patience_in_handler), has_ended)) {
            if (give_up_in_handler()) return;  // The guard is of the interrupted call.
        }
    }
}

void MappingGuard::forget_all() noexcept {
    for (auto& count : guards) count.store(0, relaxed);
}

}  // namespace floe::detail
