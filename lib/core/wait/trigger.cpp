#include "floe/trigger.hpp"

#include <cerrno>

#include "base/guarded.hpp"
#include "core/wait/waitable.hpp"
#include "platform/closing.hpp"
#include "platform/mapping_guard.hpp"

namespace floe {
namespace detail {

// All its state is one word, which `fire` touches once. So nobody who attaches, detaches or
// destroys it has to wait for a `fire`, which may have been preempted by the very thread that it
// woke.
//
//     | address of the wait set's entry / granule: 53 | place there: 10 | fired: 1 |
class TriggerCore final : public Waitable {
public:
    void close() noexcept {
        leave_wait_set();
        delete this;
    }

    void fire() noexcept {
        const int interrupted = errno;
        const MappingGuard guard;
        // A set that has lost this source meanwhile, or a forked child's parent, looks in vain.
        const u64 state = state_.fetch_or(fired, seq_cst);
        if (const u64 address = state / fired_and_place * granule) {
            wake(*reinterpret_cast<SubscriptionEntry*>(static_cast<std::uintptr_t>(address)),
                 static_cast<u32>(state % fired_and_place / 2));
        }
        errno = interrupted;
    }

    bool is_ready() noexcept override { return (state_.load(seq_cst) & fired) != 0; }
    void reported() noexcept override { state_.fetch_and(~fired, seq_cst); }

    bool connect(const Outlet& outlet) noexcept override {
        const u64 address = reinterpret_cast<std::uintptr_t>(outlet.wait_set);
        state_.fetch_and(fired, seq_cst);
        state_.fetch_or(address / granule * fired_and_place + u64{outlet.route.source()} * 2,
                        seq_cst);
        return true;
    }

private:
    static constexpr u64 fired = 1;
    static constexpr u64 fired_and_place = u64{2} * max_sources;

    std::atomic<u64> state_{0};
};

Waitable& waitable(TriggerCore& core) noexcept {
    return core;
}

void close_core(TriggerCore* core) noexcept {
    close_safely(core);
}

}  // namespace detail

Result<Trigger> Trigger::create() noexcept {
    return detail::guarded([]() -> Result<Trigger> {
        return Trigger(detail::Endpoint<detail::TriggerCore>(new detail::TriggerCore));
    });
}

void Trigger::fire() const noexcept {
    detail::live(core_).fire();
}

}  // namespace floe
