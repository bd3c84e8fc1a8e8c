#include "core/participant/heartbeat.hpp"

#include <atomic>
#include <optional>
#include <utility>

#include "platform/closing.hpp"
#include "platform/thread.hpp"

namespace floe::detail {
namespace {

/// This thread's, while it is armed.
thread_local ExitBell* armed_bell = nullptr;

}  // namespace

struct Heartbeat::Control {
    void run() noexcept {
        for (Deadline next = Clock::now(); !stopping.load(relaxed);) {
            if (armed_bell == nullptr) (armed_bell = bell.get())->arm();
            if (const Deadline now = Clock::now(); now >= next) {
                duties.beat();
                next = now + duties.period;
            }
            const Deadline until = std::min(next, duties.look());
            if (!stopping.load(relaxed)) bell->wait(until);
            if (!Deputy::has_errand()) continue;
            // The errand may end the participant, and unmap the words that the bell uses.
            std::exchange(armed_bell, nullptr)->disarm();
            Deputy::serve();
        }
        bell->disarm();
        has_stopped.store(true, relaxed);
    }

    std::unique_ptr<ExitBell> bell;
    Duties duties;
    std::optional<Deputy> deputy;
    std::atomic<bool> stopping{false};
    std::atomic<bool> has_stopped{false};
};

Heartbeat::RunsApplication::RunsApplication() noexcept : bell_(std::exchange(armed_bell, nullptr)) {
    if (bell_ != nullptr) bell_->disarm();
}

Heartbeat::RunsApplication::~RunsApplication() {
    if (bell_ != nullptr) (armed_bell = bell_)->arm();
}

Result<void> Heartbeat::start(const ThreadOptions& options, std::unique_ptr<ExitBell> bell,
                              Duties duties) {
    control_ = std::make_shared<Control>();
    control_->bell = std::move(bell);
    control_->duties = std::move(duties);
    auto thread = start_thread("floe-heartbeat", options, [control = control_] { control->run(); });
    if (!thread) return thread.error();
    thread_ = std::move(*thread);
    control_->deputy.emplace(*control_->bell);
    return {};
}

void Heartbeat::stop() noexcept {
    if (!thread_.joinable()) return;
    control_->deputy.reset();
    control_->stopping.store(true, relaxed);
    if (thread_.get_id() != std::this_thread::get_id()) {
        poll_until(never, [this] {
            control_->bell->wake();
            return control_->has_stopped.load(relaxed);
        });
    }
    end_thread(thread_);
}

}  // namespace floe::detail
