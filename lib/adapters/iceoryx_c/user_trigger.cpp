#include <atomic>

#include "api.hpp"
#include "runtime.hpp"
#include "source.hpp"

namespace floe::iox {
namespace {

struct IoxUserTrigger final : Source {
    IoxUserTrigger() noexcept : Source(Kind::user_trigger) {}
    ~IoxUserTrigger() override { leave_reactors(); }

    // Pairs with the store in `iox_user_trigger_trigger`.
    bool take_event() noexcept override { return fired.exchange(false, std::memory_order_acquire); }

    std::atomic<bool> fired{false};
};

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

iox_user_trigger_t iox_user_trigger_init(iox_user_trigger_storage_t* storage) {
    return create<iox_user_trigger_t, IoxUserTrigger>(storage);
}

void iox_user_trigger_deinit(iox_user_trigger_t self) {
    destroy(self);
}

// Programs call this from signal handlers, so it takes no lock.
void iox_user_trigger_trigger(iox_user_trigger_t self) {
    auto& trigger = object<IoxUserTrigger>(self);
    trigger.fired.store(true, std::memory_order_release);
    trigger.nudge();
}

bool iox_user_trigger_has_triggered(iox_user_trigger_t self) {
    auto& trigger = object<IoxUserTrigger>(self);
    return trigger.route().reactor && trigger.fired.load(std::memory_order_relaxed);
}
