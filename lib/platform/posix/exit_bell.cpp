// POSIX has nothing that reports a death. Each heartbeat thread sleeps at a doorbell of its own.

#include "platform/exit_bell.hpp"

#include "base/guarded.hpp"
#include "platform/doorbell.hpp"

namespace floe::detail {
namespace {

struct PrivateBell final : ExitBell {
    ~PrivateBell() override { destroy(bell); }

    void arm() noexcept override {}
    void disarm() noexcept override {}
    void wait(Deadline deadline) noexcept override {
        detail::wait(bell, wakeups_of(bell), deadline);
    }
    void wake() noexcept override { rouse(bell); }

    Doorbell bell{};
};

}  // namespace

Result<std::unique_ptr<ExitBell>> ExitBell::open(Atomic<u32>& /*exit_bell*/,
                                                 Atomic<u32>& /*thread*/, u32 /*slot*/) {
    auto made = std::make_unique<PrivateBell>();
    FLOE_TRY(create(made->bell));
    return std::unique_ptr<ExitBell>(std::move(made));
}

void ExitBell::wake_any(Atomic<u32>& /*exit_bell*/) noexcept {}

}  // namespace floe::detail
