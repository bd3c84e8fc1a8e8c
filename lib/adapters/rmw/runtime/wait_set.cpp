#include "runtime/wait_set.hpp"

#include "messages/failure.hpp"
#include "runtime/inbox.hpp"

namespace floe::ros {
namespace {

constexpr std::uint64_t alarm_tag = 0;

}  // namespace

WaitSet::WaitSet(const Participant& participant)
    : sources_(std::make_shared<floe::WaitSet>(checked(participant.wait_set()))),
      alarm_(checked(Trigger::create())) {
    checked(sources_->attach(alarm_, alarm_tag));
}

void WaitSet::remember(const std::shared_ptr<Inbox>& inbox) {
    inboxes_[tag_of(inbox.get())] = inbox;
    if (inboxes_.size() < tidy_at_) return;
    for (auto one = inboxes_.begin(); one != inboxes_.end();)
        one = one->second.expired() ? inboxes_.erase(one) : std::next(one);
    tidy_at_ = std::max(tidy_at_, 2 * inboxes_.size());
}

bool WaitSet::wait(std::vector<Waitable*>& waitables, Duration timeout) {
    const Time deadline = timeout == infinite ? never : later(Clock::now(), timeout);
    is_ready_.assign(waitables.size(), false);
    bool found = false;
    try {
        for (Waitable* one : waitables) {
            if (one != nullptr) entered_.emplace_back(one->shared_from_this())->enter(*this);
        }
        found = collect(waitables, deadline);
    } catch (...) {
        leave_all();
        throw;
    }
    leave_all();
    for (std::size_t at = 0; at < waitables.size(); ++at) {
        if (!is_ready_[at]) waitables[at] = nullptr;
    }
    return found;
}

bool WaitSet::collect(const std::vector<Waitable*>& waitables, Time deadline) {
    for (;;) {
        bool found = false;
        for (std::size_t at = 0; at < waitables.size(); ++at) {
            if (waitables[at] != nullptr && waitables[at]->poll()) is_ready_[at] = found = true;
        }
        const auto ready = sources_->wait(found ? Duration::zero() : left_until(deadline));
        if (!ready && ready.error().code() == Errc::timed_out) return found;
        if (!ready) throw Failure(ready.error().message());
        for (const Ready::Entry& entry : *ready) {
            if (entry.tag != alarm_tag && mark(waitables, entry.tag)) found = true;
        }
        if (found) return true;
    }
}

/// False if the inbox with that tag was not asked for.
bool WaitSet::mark(const std::vector<Waitable*>& waitables, std::uint64_t tag) {
    for (std::size_t at = 0; at < waitables.size(); ++at) {
        if (tag_of(waitables[at]) != tag) continue;
        is_ready_[at] = true;
        return true;
    }
    if (const auto known = inboxes_.find(tag); known != inboxes_.end()) {
        if (const auto inbox = known->second.lock()) inbox->detach_from(*this);
    }
    return false;
}

void WaitSet::leave_all() {
    for (const auto& one : entered_) one->leave(*this);
    entered_.clear();
}

}  // namespace floe::ros
