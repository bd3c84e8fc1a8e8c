// Running a wait set's callbacks: on the caller of `run`, or on a listener's thread.

#include "base/guarded.hpp"
#include "platform/closing.hpp"
#include "platform/thread.hpp"
#include "wait/wait_set_core.hpp"

namespace floe::detail {

Result<void> WaitSetCore::run() noexcept {
    if (birthmark_.inherited()) return inherited_handle();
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
        std::unique_lock calling(calling_, std::try_to_lock);
        if (!calling) {  // A thread that has waited for the last callback has it for a moment.
            lock.unlock();
            calling.lock();
            lock.lock();
        }
        if (closed_ || (member_->is_shut_down() && !is_listener_)) break;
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
    attachments_[place].report();
    running_ = attachments_[place].source;
    lock.unlock();
    auto outcome = guarded([&] {
        (*callback)();
        return Result<void>();
    });
    // A child that was forked in the callback must not go on in its parent's place.
    if (birthmark_.inherited()) return inherited_handle();
    if (!outcome && is_listener_) {
        lock.lock();
        const bool attached = !closed_ && attachments_[place].callback == callback;
        if (attached) remove(place);
        const auto member = attached ? member_ : nullptr;
        lock.unlock();
        if (member) member->warn(outcome.error());
        outcome = {};
    }
    callback.reset();
    lock.lock();
    running_ = nullptr;
    running_is_detaching_ = false;
    ++calls_ended_;
    return outcome;
}

// In slices, since the next callback may get `calling_` first, and may be waiting for this thread.
void WaitSetCore::await_callback(Lock& lock) noexcept {
    if (running_ == nullptr || caller_ == acting_thread()) return;
    const Deadline overdue = deadline_after(patience_in_handler);
    for (const u64 ended = calls_ended_; calls_ended_ == ended;) {
        if (has_passed(overdue) && give_up_in_handler()) return;
        lock.unlock();
        if (calling_.try_lock_until(deadline_after(std::chrono::milliseconds(10)))) {
            calling_.unlock();
        }
        lock.lock();
    }
}

}  // namespace floe::detail
