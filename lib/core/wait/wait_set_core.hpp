#pragma once

#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "core/wait/waitable.hpp"
#include "floe/wait_set.hpp"
#include "platform/flag_descriptor.hpp"

namespace floe::detail {

/// A wait set. The one sleeper at its doorbell is the caller of `wait` or `run`, or else a thread
/// of its own, which runs a listener's callbacks or raises a descriptor.
class WaitSetCore {
public:
    using Callback = std::shared_ptr<const std::function<void()>>;

    static Result<Endpoint<WaitSetCore>> open(const std::shared_ptr<ParticipantCore>& participant);
    explicit WaitSetCore(const std::shared_ptr<ParticipantCore>& participant);
    ~WaitSetCore();
    [[gnu::cold]] void close() noexcept;

    Result<void> attach(Waitable& source, u64 tag, Report when, Callback callback = {}) noexcept;
    /// Waits for the source's running callback, unless a callback of this set calls it.
    void detach(Waitable& source) noexcept;
    Result<Ready> wait(Timeout timeout) noexcept;

    // In callbacks.cpp.
    Result<void> run() noexcept;
    Result<void> start_listening(const ThreadOptions& options);

    // In descriptor.cpp.
    Result<int> descriptor() noexcept;
    /// Lowers the descriptor unless a source is ready, or a shutdown is still to be reported.
    void settle(bool told_of_shutdown) noexcept;

private:
    using Lock = std::unique_lock<Mutex>;

    struct Attachment {
        Waitable* source = nullptr;
        u64 tag = 0;
        Callback callback;
        Report when = Report::while_ready;
        std::optional<Arrivals> arrivals;  ///< At its last report.

        bool is_ready() const noexcept {
            if (source == nullptr || !source->is_ready()) return false;
            return !arrivals || source->arrivals()->came_after(*arrivals);
        }
        void report() noexcept {
            source->reported();
            if (when == Report::on_arrival) arrivals = source->arrivals();
        }
    };

    /// These need the source's mutex.
    bool has(const Waitable& source) const noexcept;
    Result<void> take_over(Waitable& source) noexcept;

    Callback remove(u32 place) noexcept;
    /// Fills `found_`. True if a source is ready.
    bool scan() noexcept;
    Deadline arm(u32 place) noexcept;
    /// Returns once `found_` has the ready sources, each first in turn.
    Result<void> await_ready(Lock& lock, Timeout timeout) noexcept;
    void sleep(Lock& lock, Doorbell& bell, u32 seen, Deadline deadline) noexcept;

    static Error already_running() noexcept;
    Result<void> call_found(Lock& lock) noexcept;
    Result<void> call(Lock& lock, u32 place) noexcept;
    /// False if a signal handler has given up on it.
    bool await_callback(Lock& lock) noexcept;

    void tend_descriptor() noexcept;
    bool has_news() noexcept;
    void lower_descriptor() noexcept;

    ForkGuard fork_guard_;
    std::shared_ptr<WaitSetCore> self_;  ///< Until it is closed. Its sources hold it too.
    std::shared_ptr<ParticipantCore> participant_;  ///< Until it is closed.
    u64 generation_;                                ///< Of its domain.
    Subscription entry_;

    Mutex mutex_;
    bool closed_ = false;
    std::vector<Attachment> attachments_;
    Agenda agenda_;
    Agenda::Bits timed_{};
    Agenda::Bits polled_{};
    Deadline next_due_ = never;  ///< No timed source that is off the agenda is due before this.
    std::vector<u32> found_;
    std::vector<Ready::Entry> ready_;
    std::size_t turn_ = 0;

    std::thread thread_;
    bool is_listener_ = false;
    std::thread::id caller_;             ///< The thread that runs callbacks, while one does.
    std::vector<u32> to_call_;           ///< Its copy of `found_`.
    const Waitable* running_ = nullptr;  ///< Whose callback runs. It may have been destroyed.
    u64 calls_ended_ = 0;
    bool running_is_detaching_ = false;  ///< Whether a `detach` waits for that callback.
    /// Held through each callback, so that whoever waits for one lends it their priority. They
    /// share the pointer meanwhile.
    std::shared_ptr<InheritingMutex> calling_ = std::make_shared<InheritingMutex>();

    std::unique_ptr<FlagDescriptor> flag_;
    Doorbell raised_{};  ///< With a descriptor: where the caller of `wait` sleeps.
    bool told_of_shutdown_ = false;
};

}  // namespace floe::detail
