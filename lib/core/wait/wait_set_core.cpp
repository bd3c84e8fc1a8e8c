// Attaching, detaching, and finding the sources that are ready.

#include "core/wait/wait_set_core.hpp"

#include "base/guarded.hpp"
#include "platform/closing.hpp"
#include "platform/thread.hpp"

namespace floe::detail {
namespace {

Error wrong_use(const char* why) noexcept {
    return {Errc::invalid_argument, why, nullptr};
}

void set_bit(Agenda::Bits& bits, u32 place, bool on) noexcept {
    const u64 bit = u64{1} << place % 64;
    bits[place / 64] = on ? bits[place / 64] | bit : bits[place / 64] & ~bit;
}

}  // namespace

Result<Endpoint<WaitSetCore>> WaitSetCore::open(
    const std::shared_ptr<ParticipantCore>& participant) {
    const auto shared = std::make_shared<WaitSetCore>(participant);
    FLOE_TRY(create(shared->raised_));
    const auto entry = participant->with_registry(
        [](const EndpointContext& context) { return open_doorbell(context, TopicKind::wait_set); });
    if (!entry) return entry.error();
    shared->entry_ = *entry;
    shared->self_ = shared;
    return Endpoint<WaitSetCore>(shared.get());
}

WaitSetCore::WaitSetCore(const std::shared_ptr<ParticipantCore>& participant)
    : participant_(participant), generation_(participant->registry().domain_config().generation) {
    attachments_.reserve(max_sources);
    found_.reserve(max_sources);
    to_call_.reserve(max_sources);
    ready_.reserve(max_sources);
}

WaitSetCore::~WaitSetCore() {
    destroy(raised_);
}

void WaitSetCore::close() noexcept {
    if (fork_guard_.inherited()) return;
    std::shared_ptr<WaitSetCore> keep_alive;
    // Callbacks may own sources, whose destructors come back here. So they go after the lock.
    std::vector<Attachment> attachments;
    {
        Lock lock(mutex_);
        closed_ = true;
        keep_alive.swap(self_);
        for (const Attachment& one : attachments_) {
            if (one.source != nullptr) one.source->connect({});
        }
        attachments.swap(attachments_);
        rouse(entry_->bell);
        wake(raised_);
        if (!await_callback(lock)) {
            if (thread_.joinable()) thread_.detach();
            return;
        }
    }
    end_thread(thread_);
    // A `run` on another thread may still be leaving its sleep in the registry.
    poll_until(never, [this] {
        const Lock lock(mutex_);
        return caller_ == std::thread::id() || caller_ == acting_thread();
    });
    flag_.reset();
    entry_.row->tenancy.move(entry_.tenancy, Phase::closed);
    participant_.reset();
}

bool WaitSetCore::has(const Waitable& source) const noexcept {
    const u32 place = source.ties_.place;
    return place < attachments_.size() && attachments_[place].source == &source;
}

/// Makes this the source's last set, unless it is attached somewhere.
Result<void> WaitSetCore::take_over(Waitable& source) noexcept {
    Waitable::Ties& ties = source.ties_;
    const auto has_returned = [&](const std::shared_ptr<WaitSetCore>& set) {
        const Lock lock(set->mutex_);
        return set->running_ != &source;
    };
    if (ties.set) {
        const Lock lock(ties.set->mutex_);
        if (ties.set->has(source)) {
            return wrong_use(
                "the source is attached already, or has a descriptor; detach it first");
        }
    }
    auto& earlier = ties.earlier;
    earlier.erase(std::remove_if(earlier.begin(), earlier.end(), has_returned), earlier.end());
    if (!ties.set || ties.set.get() == this || has_returned(ties.set)) return {};
    return guarded([&] {
        if (std::count(earlier.begin(), earlier.end(), ties.set) == 0) earlier.push_back(ties.set);
        return Result<void>();
    });
}

Result<void> WaitSetCore::attach(Waitable& source, u64 tag, Report when,
                                 Callback callback) noexcept {
    const ParticipantCore* home = source.participant();
    if (fork_guard_.inherited() || (home != nullptr && home->fork_guard().inherited())) {
        return inherited_handle();
    }
    if (home != nullptr && home->registry().domain_config().generation != generation_) {
        return wrong_use("the source is of another domain; give each domain a wait set of its own");
    }
    Waitable::Ties& ties = source.ties();
    const Lock source_lock(ties.mutex);
    // A callback may attach its source while a destructor or `detach` waits for it. It is then as
    // if the attachment had come first.
    if (ties.is_leaving) return {};
    FLOE_TRY(take_over(source));

    const Lock lock(mutex_);
    if (closed_) return wrong_use("the listener or wait set is being destroyed; attach no more");
    if (running_ == &source && running_is_detaching_) return {};
    u32 place = 0;
    while (place < attachments_.size() && attachments_[place].source != nullptr) ++place;
    if (place == max_sources) {
        return Error(Errc::limit_reached, "the wait set has its {0} sources; use a second one",
                     nullptr, {max_sources});
    }
    if (!source.connect({entry_.entry, Route(entry_.index, place)})) {
        return wrong_use(
            "another pending request of this client is in another wait set; attach all to one");
    }
    if (place == attachments_.size()) attachments_.emplace_back();
    attachments_[place] = {&source, tag, std::move(callback), when, {}};
    ties.set = self_;
    ties.place = place;
    source.was_attached_.store(true, relaxed);
    set_bit(polled_, place, source.shares_route());
    agenda_.add(place);
    wake(entry_->bell);
    return {};
}

WaitSetCore::Callback WaitSetCore::remove(u32 place) noexcept {
    Attachment& attachment = attachments_[place];
    std::exchange(attachment.source, nullptr)->connect({});
    set_bit(timed_, place, false);
    set_bit(polled_, place, false);
    return std::move(attachment.callback);
}

void WaitSetCore::detach(Waitable& source) noexcept {
    if (fork_guard_.inherited()) return;
    if (const ParticipantCore* home = source.participant();
        home != nullptr && home->fork_guard().inherited())
        return;
    Callback destroyed_after_the_locks;
    Lock source_lock(source.ties().mutex);
    Lock lock(mutex_);
    if (has(source)) destroyed_after_the_locks = remove(source.ties_.place);
    source_lock.unlock();
    if (running_ != &source || caller_ == acting_thread()) return;
    running_is_detaching_ = true;
    await_callback(lock);
}

Deadline WaitSetCore::arm(u32 place) noexcept {
    Waitable* source = place < attachments_.size() ? attachments_[place].source : nullptr;
    if (source == nullptr) return never;
    const Deadline due = source->arm();
    set_bit(timed_, place, due != never);
    return due;
}

bool WaitSetCore::scan() noexcept {
    if (has_passed(next_due_)) {
        next_due_ = never;
        agenda_.add(timed_);
    }
    agenda_.add(polled_);
    found_.clear();
    agenda_.scan(
        *entry_.entry,
        [this](u32 place) { return place < attachments_.size() && attachments_[place].is_ready(); },
        [this](u32 place) { next_due_ = std::min(next_due_, arm(place)); },
        [this](u32 place) { found_.push_back(place); });
    return !found_.empty();
}

void WaitSetCore::sleep(Lock& lock, Doorbell& bell, u32 seen, Deadline deadline) noexcept {
    const Timeout polling = participant_->polling_until(deadline);
    lock.unlock();
    const bool was_woken = poll_for(polling, [&] { return wakeups_of(bell) != seen; });
    if (!was_woken && !has_passed(deadline)) detail::wait(bell, seen, deadline);
    lock.lock();
}

Result<void> WaitSetCore::await_ready(Lock& lock, Timeout timeout) noexcept {
    const Deadline deadline = deadline_after(timeout);
    for (;;) {
        if (closed_) return shut_down_error();
        Doorbell& bell = flag_ ? raised_ : entry_->bell;
        const u32 seen = wakeups_of(bell);
        if (participant_->is_shut_down() && !is_listener_) {
            told_of_shutdown_ = true;
            if (flag_) lower_descriptor();
            return shut_down_error();
        }
        if (scan()) break;
        if (flag_) lower_descriptor();
        if (has_passed(deadline)) {
            return Error(Errc::timed_out,
                         "no source of the wait set was ready within {0} ms; wait again", nullptr,
                         {in_milliseconds(timeout)});
        }
        sleep(lock, bell, seen, std::min(deadline, next_due_));
    }
    if (found_.size() > 1) {
        const auto first = static_cast<std::ptrdiff_t>(turn_++ % found_.size());
        std::rotate(found_.begin(), found_.begin() + first, found_.end());
    }
    return {};
}

Result<Ready> WaitSetCore::wait(Timeout timeout) noexcept {
    if (fork_guard_.inherited()) return inherited_handle();
    Lock lock(mutex_);
    if (caller_ != std::thread::id()) return already_running();
    FLOE_TRY(await_ready(lock, timeout));
    ready_.clear();
    for (const u32 place : found_) {
        Attachment& attachment = attachments_[place];
        attachment.report();
        ready_.push_back({attachment.source, attachment.tag});
    }
    return Ready(ready_.data(), ready_.size());
}

Error WaitSetCore::already_running() noexcept {
    return wrong_use("the wait set is in run(); use a second one, or attach a callback to this");
}

void close_core(WaitSetCore* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
