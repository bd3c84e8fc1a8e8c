// Running a wait set's callbacks: on the caller of `run`, or on a listener's thread.

#include "base/guarded.hpp"
#include "core/wait/wait_set_core.hpp"
#include "platform/closing.hpp"
#include "platform/thread.hpp"

namespace floe::detail {

Result<void> WaitSetCore::run() noexcept {
    if (fork_guard_.inherited()) return inherited_handle();
    std::shared_ptr<WaitSetCore> keep_alive;  // A callback may destroy the set.
    Lock lock(mutex_);
    if (caller_ != std::thread::id()) return already_running();
    keep_alive = self_;
    caller_ = std::this_thread::get_id();
    Result<void> outcome;
    while (outcome && await_ready(lock, forever)) outcome = call_found(lock);
    caller_ = {};
    return outcome;
}

Result<void> WaitSetCore::start_listening(const ThreadOptions& options) {
    is_listener_ = true;
    auto thread =
        start_thread("floe-listener", options, [self = self_] { static_cast<void>(self->run()); });
    if (!thread) return thread.error();
    thread_ = std::move(*thread);
    return {};
}

Result<void> WaitSetCore::call_found(Lock& lock) noexcept {
    to_call_.swap(found_);
    for (const u32 place : to_call_) {
        if (closed_ || (participant_->is_shut_down() && !is_listener_)) break;
        // An earlier callback may have detached it, or taken what it had.
        if (attachments_[place].is_ready()) FLOE_TRY(call(lock, place));
    }
    return {};
}

Result<void> WaitSetCore::call(Lock& lock, u32 place) noexcept {
    Callback callback = attachments_[place].callback;
    if (!callback) {
        return Error(Errc::invalid_argument,
                     "run() has met the source with tag {0}, which has no callback; attach it with "
                     "one, or call wait()",
                     nullptr, {attachments_[place].tag});
    }
    // A thread that still waits for the last callback may hold a mutex that this one needs. Were it
    // to wait for this one too, the kernel would see a deadlock, and libc would stop this thread.
    if (calling_.use_count() > 1) {
        static_cast<void>(guarded([this] {
            calling_ = std::make_shared<InheritingMutex>();
            return Result<void>();
        }));
    }
    const std::unique_lock calling(*calling_, std::try_to_lock);
    attachments_[place].report();
    running_ = attachments_[place].source;
    lock.unlock();
    auto outcome = guarded([&] {
        (*callback)();
        return Result<void>();
    });
    // A child that was forked in the callback must not go on in its parent's place.
    if (fork_guard_.inherited()) return inherited_handle();
    if (!outcome && is_listener_) {
        lock.lock();
        const bool attached = !closed_ && attachments_[place].callback == callback;
        if (attached) remove(place);
        const auto participant = attached ? participant_ : nullptr;
        lock.unlock();
        if (participant) participant->warn(outcome.error());
        outcome = {};
    }
    callback.reset();
    lock.lock();
    running_ = nullptr;
    running_is_detaching_ = false;
    ++calls_ended_;
    return outcome;
}

bool WaitSetCore::await_callback(Lock& lock) noexcept {
    if (running_ == nullptr || caller_ == acting_thread()) return true;
    const auto calling = calling_;
    for (const u64 ended = calls_ended_; calls_ended_ == ended;) {
        lock.unlock();
        const bool has_ended = calling->try_lock_until(deadline_after(patience_in_handler));
        if (has_ended) calling->unlock();
        lock.lock();
        if (!has_ended && give_up_in_handler()) return false;
    }
    return true;
}

}  // namespace floe::detail
