#include "floe/timer.hpp"

#include "base/guarded.hpp"
#include "core/wait/waitable.hpp"
#include "platform/closing.hpp"

namespace floe {
namespace detail {

class TimerCore final : public Waitable {
public:
    explicit TimerCore(Timeout period) noexcept : period_(period), due_(deadline_after(period)) {}

    void close() noexcept {
        leave_wait_set();
        delete this;
    }

    u64 periods() const noexcept { return periods_.load(relaxed); }

    bool is_ready() noexcept override { return has_passed(due_); }
    void reported() noexcept override {
        const auto ended = (Clock::now() - due_) / period_ + 1;
        due_ += ended * period_;
        periods_.fetch_add(static_cast<u64>(ended), relaxed);
    }
    bool connect(const Outlet& /*outlet*/) noexcept override { return true; }
    Deadline arm() noexcept override { return due_; }

private:
    std::chrono::nanoseconds period_;
    Deadline due_;
    std::atomic<u64> periods_{0};
};

Waitable& waitable(TimerCore& core) noexcept {
    return core;
}

void close_core(TimerCore* core) noexcept {
    close_safely(core);
}

}  // namespace detail

Result<Timer> Timer::every(Timeout period) noexcept {
    if (period == Timeout::zero()) {
        return Error(Errc::invalid_argument, "a timer's period is 0; use a longer one", nullptr);
    }
    return detail::guarded([&]() -> Result<Timer> {
        return Timer(detail::Endpoint<detail::TimerCore>(new detail::TimerCore(period)));
    });
}

std::uint64_t Timer::periods() const noexcept {
    return detail::live(core_).periods();
}

}  // namespace floe
