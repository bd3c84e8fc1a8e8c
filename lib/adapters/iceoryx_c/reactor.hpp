#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "api.hpp"
#include "callback.hpp"
#include "source.hpp"

namespace floe::iox {

/// One source in one reactor. An `iox_notification_info_t` points to it.
struct Attachment {
    enum class Watch { state, event };
    using Time = std::chrono::steady_clock::time_point;

    Watch watch = Watch::event;
    std::uint64_t id = 0;
    Callback callback;
    Time quiet_until{};  ///< If set, it is not reported before then.
    Time reminder{};     ///< If set, data that are still there then count as an event.

    // The reactor fills these.
    Source* source = nullptr;
    Source::Kind kind = Source::Kind::subscriber;
    bool reported = false;   ///< By the last wait, and not to an earlier tenant of its place.
    bool postponed = false;  ///< Its event did not fit the last wait's array.
    std::uint64_t turn = 0;  ///< When it came, or last fitted an array that was too short.
};

/// What wait sets and listeners share. One thread waits, and any may attach, detach and close.
class Reactor : public std::enable_shared_from_this<Reactor> {
public:
    enum class Outcome { attached, full, duplicate, closed };

    Reactor();

    /// Attaches the origin of the callback, and takes it from wherever it was attached.
    Outcome attach(Attachment attachment) noexcept;
    /// Waits for the source's running callback, unless a callback calls it.
    void detach(Source& source) noexcept;
    std::uint64_t size() noexcept;

    /// Sleeps until something is to be reported. Empty after a timeout or `interrupt`. The result
    /// lasts until the next wait. Those past the first `room` of it come first next time.
    const std::vector<Attachment*>& wait(Timeout timeout, std::uint64_t room) noexcept;
    /// Waits and runs callbacks until `interrupt`.
    void run_callbacks() noexcept;

    /// Ends this wait and all later ones. Safe in a signal handler.
    void interrupt() noexcept;
    /// Interrupts, waits for the wait or callback to end, detaches everything and lets go of the
    /// domain.
    void close() noexcept;
    /// The same, but gives up rather than hang, and then returns false.
    bool close_at_exit() noexcept;

private:
    // Pairs with the store in `interrupt`.
    bool is_interrupted() const noexcept { return interrupted_.load(std::memory_order_acquire); }
    bool is_idle() const noexcept;
    void await_callback(Lock& lock) noexcept;
    void add_candidate(std::uint64_t place) noexcept;
    /// Fills `found_`, and returns when the next timed attachment is due.
    Attachment::Time examine() noexcept;
    void wait(Lock& lock, Timeout timeout) noexcept;

    std::atomic<bool> interrupted_{false};
    Trigger interruption_ = or_die(Trigger::create());

    Mutex mutex_;
    std::shared_ptr<WaitSet> set_;  ///< Until it is closed.
    std::array<Attachment, most_attachments> attachments_;
    std::vector<std::uint64_t> candidates_;  ///< Places to look at. All others will wake it.
    std::vector<Attachment*> found_;
    std::uint64_t turns_ = 0;

    bool sleeping_ = false;
    const Source* running_ = nullptr;  ///< Whose callback runs.
    std::thread::id caller_;           ///< Of callbacks.
    /// Held through each callback, so that whoever waits for one lends it their priority. They
    /// share the pointer meanwhile.
    std::shared_ptr<Mutex> calling_ = std::make_shared<Mutex>();
};

}  // namespace floe::iox
