#include "reactor.hpp"

#include "runtime.hpp"

namespace floe::iox {
namespace {

using Clock = std::chrono::steady_clock;
constexpr Attachment::Time end_of_time = Attachment::Time::max();

Attachment::Time time_after(Timeout timeout) noexcept {
    if (timeout == forever) return end_of_time;
    const Attachment::Time now = Clock::now();
    return timeout < end_of_time - now ? now + timeout : end_of_time;
}

Timeout time_until(Attachment::Time time) noexcept {
    return time == end_of_time ? forever : Timeout(time - Clock::now());
}

}  // namespace

Reactor::Reactor() : set_(std::make_shared<WaitSet>(or_die(participant()->wait_set()))) {
    set_->attach(interruption_, most_attachments).value();
    candidates_.reserve(most_attachments);
    found_.reserve(most_attachments);
}

Reactor::Outcome Reactor::attach(Attachment attachment) noexcept {
    auto& source = object<Source>(attachment.callback.origin());
    const auto vacancy = [this] {
        return std::find_if(attachments_.begin(), attachments_.end(),
                            [](const Attachment& one) { return one.source == nullptr; });
    };
    attachment.source = &source;
    attachment.kind = source.kind();
    // Repeated when another thread, or a callback, has attached the source meanwhile.
    for (Lock lock(mutex_);;) {
        if (const Source::Route route = source.route(); route.reactor) {
            if (route.reactor.get() == this &&
                attachments_[route.place].watch == attachment.watch) {
                return Outcome::duplicate;
            }
            if (vacancy() == attachments_.end()) return Outcome::full;
            lock.unlock();
            route.reactor->detach(source);
            lock.lock();
        }
        if (!set_) return Outcome::closed;
        const auto slot = vacancy();
        if (slot == attachments_.end()) return Outcome::full;

        source.take_event();  // What happened before does not count.
        const auto place = static_cast<std::uint64_t>(slot - attachments_.begin());
        const Source::Connection connection = source.connect({shared_from_this(), set_, place});
        if (connection == Source::Connection::ending) return Outcome::closed;
        if (connection == Source::Connection::made) {
            *slot = attachment;
            slot->turn = ++turns_;
            source.nudge();  // Its state may hold already.
            return Outcome::attached;
        }
    }
}

void Reactor::detach(Source& source) noexcept {
    Lock lock(mutex_);
    if (const Source::Route route = source.route(); route.reactor.get() == this) {
        // The rest stays, for a notification that the program still has.
        attachments_[route.place].source = nullptr;
        attachments_[route.place].reported = false;
        source.disconnect(running_ == &source);
    }
    if (running_ == &source) await_callback(lock);
}

void Reactor::await_callback(Lock& lock) noexcept {
    if (running_ == nullptr || std::this_thread::get_id() == caller_) return;
    const auto calling = calling_;
    lock.unlock();
    calling->await_unlock();
    lock.lock();
}

std::uint64_t Reactor::size() noexcept {
    const Lock lock(mutex_);
    return static_cast<std::uint64_t>(
        std::count_if(attachments_.begin(), attachments_.end(),
                      [](const Attachment& one) { return one.source != nullptr; }));
}

void Reactor::add_candidate(std::uint64_t place) noexcept {
    if (place >= most_attachments) return;
    const auto at = std::lower_bound(candidates_.begin(), candidates_.end(), place);
    if (at == candidates_.end() || *at != place) candidates_.insert(at, place);
}

Attachment::Time Reactor::examine() noexcept {
    Attachment::Time due = end_of_time;
    std::size_t kept = 0;
    for (const std::uint64_t place : candidates_) {
        Attachment& one = attachments_[place];
        if (one.source == nullptr) continue;
        if (one.quiet_until != Attachment::Time() && Clock::now() < one.quiet_until) {
            due = std::min(due, one.quiet_until);
            candidates_[kept++] = place;
            continue;
        }
        one.quiet_until = {};
        const bool is_state = one.watch == Attachment::Watch::state;
        one.reported = is_state ? one.source->can_take() : one.source->take_event();
        if (std::exchange(one.postponed, false) && one.source->event_holds()) one.reported = true;
        if (one.reminder != Attachment::Time() && (one.reported || Clock::now() >= one.reminder)) {
            one.reminder = {};
            one.reported = one.reported || one.source->can_take();
        }
        const bool reminds = one.reminder != Attachment::Time();
        if (reminds) due = std::min(due, one.reminder);
        if (one.reported) found_.push_back(&one);
        if (reminds || (one.reported && is_state)) candidates_[kept++] = place;
    }
    candidates_.resize(kept);
    return due;
}

void Reactor::wait(Lock& lock, Timeout timeout) noexcept {
    found_.clear();
    const Attachment::Time deadline = time_after(timeout);
    Timeout nap = candidates_.empty() ? timeout : Timeout(Timeout::zero());
    while (!is_interrupted()) {
        WaitSet& set = *set_;  // `close` leaves it while this sleeps.
        sleeping_ = true;
        lock.unlock();
        const auto ready = set.wait(nap);
        lock.lock();
        sleeping_ = false;
        if (is_interrupted()) return;
        if (ready) {
            for (const Ready::Entry& entry : *ready) add_candidate(entry.tag);
        } else if (ready.error().code() != Errc::timed_out) {
            die(ready.error().message());
        }
        const Attachment::Time due = examine();
        if (!found_.empty() || time_until(deadline) == Timeout::zero()) return;
        nap = time_until(std::min(deadline, due));
    }
}

const std::vector<Attachment*>& Reactor::wait(Timeout timeout, std::uint64_t room) noexcept {
    Lock lock(mutex_);
    wait(lock, timeout);
    if (found_.size() <= room) return found_;
    std::sort(found_.begin(), found_.end(), [](const Attachment* a, const Attachment* b) {
        return std::pair(a->turn, a) < std::pair(b->turn, b);
    });
    for (std::size_t at = 0; at < found_.size(); ++at) {
        Attachment& one = *found_[at];
        if (at < room) one.turn = ++turns_;
        one.postponed = at >= room && one.watch == Attachment::Watch::event;
        if (one.postponed) add_candidate(static_cast<std::uint64_t>(&one - attachments_.data()));
    }
    return found_;
}

void Reactor::run_callbacks() noexcept {
    Lock lock(mutex_);
    caller_ = std::this_thread::get_id();
    while (!is_interrupted()) {
        wait(lock, forever);
        for (const Attachment* one : found_) {
            if (!one->reported || is_interrupted()) continue;
            // A thread that still waits for the last callback may hold a mutex that this one needs.
            // Were it to wait for this one too, the kernel would see a deadlock.
            if (calling_.use_count() > 1) calling_ = std::make_shared<Mutex>();
            const Lock calling(*calling_, std::try_to_lock);  // Nobody else has it.
            const Callback callback = one->callback;
            running_ = one->source;
            lock.unlock();
            callback();
            lock.lock();
            running_ = nullptr;
        }
    }
    caller_ = {};
}

void Reactor::interrupt() noexcept {
    interrupted_.store(true, std::memory_order_release);
    interruption_.fire();
}

bool Reactor::is_idle() const noexcept {
    return !sleeping_ && (running_ == nullptr || std::this_thread::get_id() == caller_);
}

void Reactor::close() noexcept {
    interrupt();
    Lock lock(mutex_);
    await_callback(lock);
    while (sleeping_) {
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        lock.lock();
    }
    for (Attachment& one : attachments_) {
        if (one.source != nullptr) one.source->disconnect(running_ == one.source);
        one.source = nullptr;
    }
    set_.reset();
}

bool Reactor::close_at_exit() noexcept {
    interrupt();
    // A callback may be waiting for the very thread that exits, and so may whoever takes the mutex
    // next.
    const Attachment::Time deadline = Clock::now() + std::chrono::seconds(1);
    Lock lock = lock_at_exit(mutex_);
    while (lock && !is_idle()) {
        if (Clock::now() >= deadline) return false;
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        lock = lock_at_exit(mutex_);
    }
    if (!lock) return false;
    for (Attachment& one : attachments_) {
        if (one.source != nullptr) std::exchange(one.source, nullptr)->disconnect_at_exit();
    }
    set_.reset();
    return true;
}

}  // namespace floe::iox
