// What a subscriber does when there is nothing to take: sleeping, deadlines and its descriptor.

#include "base/guarded.hpp"
#include "core/topic/subscriber_core.hpp"
#include "protocol/sleep.hpp"

namespace floe::detail {
namespace {

/// How long a waiter is left in peace before it is given the same error again.
constexpr std::chrono::milliseconds retry_pause(100);

}  // namespace

Failure SubscriberCore::found_nothing(Purpose purpose) noexcept {
    const bool reports = purpose != Purpose::later_batch;
    Failure failure = reports ? find_news() : nullptr;
    if (!own_wait_set_) return failure != nullptr ? failure : &empty_;
    // The program waits in `epoll` or the like, and this is how it learns why that ended.
    const bool shut_down = reports && participant_->is_shut_down();
    own_wait_set_->settle(shut_down);
    return shut_down ? &shut_down_error() : failure != nullptr ? failure : &empty_;
}

/// What a take gives in place of `empty`, if anything.
Failure SubscriberCore::find_news() noexcept {
    old_news_ = nullptr;
    if (const u64 channels = feeds_.has_problems() ? feeds_.unreadable() : 0) stall(channels);
    if (const Failure problem = feeds_.new_problem()) return problem;
    if (!has_passed(due())) return old_news_ = feeds_.lasting_problem();
    due_.store(deadline_after(deadline_), relaxed);
    subscription_->missed_deadlines.fetch_add(1, relaxed);
    return fail(
        {Errc::deadline_missed,
         "topic '{s}' has been silent for its deadline of {0} ms, with {1} publishers; look "
         "at them with shm-inspect",
         topic_,
         {in_milliseconds(deadline_), publisher_count()}});
}

bool SubscriberCore::holds_all_pins() const noexcept {
    if (subscription_->pin_count.load(acquire) < max_held_) return false;
    return std::none_of(pins_, pins_ + max_held_,
                        [](const auto& pin) { return pin.load(acquire) == 0; });
}

/// Whether it holds `max_held` samples. If so, the next release wakes its waiter.
bool SubscriberCore::waits_for_release() noexcept {
    if (!holds_all_pins()) return false;
    handles_.watch();
    return holds_all_pins();
}

Failure SubscriberCore::holds_too_many() noexcept {
    subscription_->refused_takes.fetch_add(1, relaxed);
    if (!own_wait_set_) return &at_limit_;
    const bool shut_down = participant_->is_shut_down();
    own_wait_set_->settle(shut_down);
    return shut_down ? &shut_down_error() : &at_limit_;
}

/// Keeps a wait set from reporting the same failure again and again.
void SubscriberCore::stall(u64 channels) noexcept {
    const bool is_new = has_passed(retry_at_.load(relaxed));
    stalled_.fetch_or(channels, relaxed);
    retry_at_.store(deadline_after(retry_pause), relaxed);
    setbacks_.fetch_add(1, relaxed);
    if (own_wait_set_) own_wait_set_->settle(false);
    // A set that is asleep learns of the time. Once only, since a sleeping take comes back here.
    if (is_new) wake_own_waiter();
}

Failure SubscriberCore::take(Timeout timeout, RawSample& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    Failure failure = nullptr;
    const auto found = [&] {
        failure = participant_->is_shut_down() ? &shut_down_error() : detail::take(*this, out);
        return failure == nullptr || (failure != &empty_ && failure != old_news_);
    };
    if (found()) return failure;
    const Deadline deadline = deadline_after(timeout);
    if (poll_for(participant_->polling_until(deadline), found)) return failure;
    while (!has_passed(deadline)) {
        // A refusal is repeated only after a pause, or a loop of these calls would spin on it.
        const Deadline pause = failure != &empty_ ? deadline_after(retry_pause) : never;
        const Deadline until = std::min({deadline, due(), pause});
        if (sleep_until(
                subscription_->bell, until, [this] { feeds_.arm(); }, found,
                [&](u32 seen) { sleep(seen, until); }) ||
            failure != &empty_) {
            return failure;
        }
    }
    return failure != &empty_ ? failure : fail(silence(timeout));
}

/// Where a publisher has other subscribers, all sleep at its oldest channel.
void SubscriberCore::sleep(u32 seen, Deadline deadline) noexcept {
    const auto& active = feeds_.active();
    const auto oldest =
        std::find_if(active.begin(), active.end(), [](const Feed* feed) { return !feed->closed; });
    if (backend::has_groups && oldest != active.end() &&
        participant_->tables().backlink_count((*oldest)->channel) > 1) {
        return wait_in_group(subscription_, (*oldest)->channel, seen, deadline);
    }
    wait(subscription_->bell, seen, deadline);
}

Error SubscriberCore::silence(Timeout timeout) noexcept {
    if (const TopicKind kind = subscription_->endpoint.topic_kind();
        kind == TopicKind::requests || kind == TopicKind::responses) {
        return {
            Errc::timed_out,
            "no {p} of service '{s}' within {0} ms; wait longer, or look at it with shm-inspect",
            topic_,
            {in_milliseconds(timeout)},
            kind == TopicKind::requests ? "request" : "response"};
    }
    return {Errc::timed_out,
            participant_->is_cut_off()
                ? "no sample on topic '{s}' within {0} ms from its {1} publishers, and new ones "
                  "cannot reach it since the domain's files were deleted; restart every participant"
                : "no sample on topic '{s}' within {0} ms from its {1} publishers; wait longer, or "
                  "compare the topic and domain with shm-inspect",
            topic_,
            {in_milliseconds(timeout), publisher_count()}};
}

Result<void> SubscriberCore::wait_for_publishers(std::size_t count, Timeout timeout) noexcept {
    if (fork_guard_.inherited()) return inherited_handle();
    const auto found = [&] { return participant_->is_shut_down() || publisher_count() >= count; };
    const bool ended =
        participant_->wait_until(subscription_->bell, deadline_after(timeout), found);
    if (participant_->is_shut_down()) return shut_down_error();
    if (ended) return {};
    if (const Error* problem = feeds_.new_problem()) return *problem;
    if (const Error* problem = feeds_.lasting_problem()) return *problem;
    return Error(Errc::timed_out,
                 "topic '{s}' has {0} of {1} publishers after {2} ms; start them, or compare the "
                 "topic and domain with shm-inspect",
                 topic_, {publisher_count(), count, in_milliseconds(timeout)});
}

Result<int> SubscriberCore::descriptor() noexcept {
    if (fork_guard_.inherited()) return inherited_handle();
    if (own_wait_set_) return own_wait_set_->descriptor();
    return guarded([this]() -> Result<int> {
        auto set = WaitSetCore::open(participant_);
        if (!set) return set.error();
        FLOE_TRY((*set)->attach(*this, 0, Report::while_ready));
        auto descriptor = (*set)->descriptor();
        if (descriptor) own_wait_set_ = std::move(*set);
        is_plain_ = false;
        return descriptor;
    });
}

bool SubscriberCore::is_ready() noexcept {
    u64 stalled = stalled_.load(relaxed);
    if (stalled != 0 && has_passed(retry_at_.load(relaxed))) stalled = 0;
    return (has_unread(participant_->tables(), subscription_, stalled) || has_passed(due())) &&
           !waits_for_release();
}

std::optional<Arrivals> SubscriberCore::arrivals() noexcept {
    Arrivals arrivals = count_arrivals(participant_->tables(), subscription_);
    arrivals.count += setbacks_.load(relaxed);
    if (const Deadline deadline = due(); has_passed(deadline)) arrivals.missed = deadline;
    return arrivals;
}

Deadline SubscriberCore::arm() noexcept {
    if (waits_for_release()) return never;
    arm_links(participant_->tables(), subscription_);
    // If it has passed, a take may start the next period at any moment, and wakes nobody.
    const Deadline deadline = has_passed(due()) ? deadline_after(deadline_) : due();
    const Deadline retry = retry_at_.load(relaxed);
    return stalled_.load(relaxed) != 0 && !has_passed(retry) ? std::min(deadline, retry) : deadline;
}

bool SubscriberCore::connect(const Outlet& outlet) noexcept {
    set_route(subscription_, outlet.route);
    return true;
}

Failure take(SubscriberCore& core, Timeout timeout, RawSample& out) noexcept {
    return core.take(timeout, out);
}

Result<void> wait_for_publishers(SubscriberCore& core, std::size_t count,
                                 Timeout timeout) noexcept {
    return core.wait_for_publishers(count, timeout);
}

Result<int> descriptor(SubscriberCore& core) noexcept {
    return core.descriptor();
}

Waitable& waitable(SubscriberCore& core) noexcept {
    return core;
}

}  // namespace floe::detail
