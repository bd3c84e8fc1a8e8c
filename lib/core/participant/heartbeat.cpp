#include "core/participant/heartbeat.hpp"

#include "base/guarded.hpp"
#include "platform/closing.hpp"
#include "platform/thread.hpp"

namespace floe::detail {

struct Heartbeat::Control {
    ~Control() {
        deputy.reset();
        bell.destroy();
    }

    void run() noexcept {
        for (Deadline next = Clock::now();;) {
            const u32 seen = bell.read();
            Deputy::serve();
            if (stopping.load(relaxed)) return;
            if (const Deadline now = Clock::now(); now >= next) {
                beat();
                next = now + period;
            }
            bell.wait(seen, next);
        }
    }

    Doorbell bell{};
    std::optional<Deputy> deputy;
    std::atomic<bool> stopping{false};
    std::chrono::milliseconds period{};
    std::function<void()> beat;
};

Result<void> Heartbeat::start(const ThreadOptions& options, std::chrono::milliseconds period,
                              std::function<void()> beat) {
    control_ = std::make_shared<Control>();
    FLOE_TRY(control_->bell.create());
    control_->period = period;
    control_->beat = std::move(beat);
    auto thread = start_thread("floe-heartbeat", options, [control = control_] { control->run(); });
    if (!thread) return thread.error();
    thread_ = std::move(*thread);
    control_->deputy.emplace(control_->bell);
    return {};
}

void Heartbeat::stop() noexcept {
    if (!thread_.joinable()) return;
    control_->deputy.reset();
    control_->stopping.store(true, relaxed);
    control_->bell.ring();
    end_thread(thread_);
}

}  // namespace floe::detail
