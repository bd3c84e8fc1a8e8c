// Where a publisher waits: for room in a lossless queue, and for subscribers.

#include "core/topic/publisher_core.hpp"

namespace floe::detail {
namespace {

Error held_back(const Registry& registry, const Error::Subject& topic, const Subscription& slowest,
                Timeout max_block) noexcept {
    if (!slowest || slowest.tenancy.owner() >= registry.limits().participants) {
        return {Errc::corrupted,
                "something has overwritten the channel of topic '{s}'; create the publisher again",
                topic};
    }
    const ParticipantEntry& owner = registry.participant(slowest.tenancy.owner());
    decltype(owner.name)::Buffer name;
    return {Errc::timed_out,
            "cannot publish on topic '{s}': the lossless subscriber in '{p}' (pid {0}) still has "
            "{1} samples unread after {2} ms; publish the loan again, raise max_block, or let that "
            "subscriber use keep_latest",
            topic,
            {owner.pid.load(relaxed), slowest->depth.load(relaxed), in_milliseconds(max_block)},
            owner.name.load(name)};
}

}  // namespace

Failure PublisherCore::make_room() noexcept {
    std::chrono::nanoseconds patience = max_block_;
    return wait_for_room(patience);
}

/// Takes the time that it has waited off `patience`.
Failure PublisherCore::wait_for_room(std::chrono::nanoseconds& patience,
                                     const std::function<bool()>& is_moot) noexcept {
    if (!offered_) {
        return fail({Errc::not_offered,
                     "the publisher of topic '{s}' is withdrawn; call offer(), and publish again",
                     topic_});
    }
    writer_->refresh();
    if (writer_->is_below_limit()) return nullptr;
    const Deadline deadline = deadline_after(patience);
    const Failure failure = outwait_slowest(deadline, is_moot);
    if (deadline != never) patience = std::max<Clock::duration>(deadline - Clock::now(), {});
    return failure;
}

Failure PublisherCore::outwait_slowest(Deadline deadline,
                                       const std::function<bool()>& is_moot) noexcept {
    Survey found;
    const auto may_go_on = [&] {
        found = writer_->refresh();
        return writer_->is_below_limit() || (is_moot && is_moot());
    };
    const auto may_go_on_without_the_dead = [&] {
        for (u32 left = participant_->registry().limits().subscribers_per_topic; left != 0;
             --left) {
            if (!found.slowest || !participant_->cleaner().check(found.slowest.tenancy.owner()))
                break;
            if (may_go_on()) return true;
        }
        return false;
    };

    // A running subscriber makes room sooner than a sleep could begin. The pauses keep this from
    // pulling its cursor away from it.
    constexpr std::chrono::nanoseconds longest_spin = std::chrono::microseconds(10);
    if (spin_for(std::min(deadline - Clock::now(), longest_spin), 16, may_go_on)) return nullptr;
    poll_for(participant_->polling_until(deadline),
             [&] { return may_go_on() || participant_->is_shut_down(); });

    // Each sleep is bounded, since a subscriber may miss `blocked`, or die.
    ChannelEntry& channel = *writer_->channel().entry;
    constexpr std::chrono::microseconds longest(10'000);
    for (std::chrono::microseconds nap(200);; nap = std::min(4 * nap, longest)) {
        const u32 seen = wakeups_of(channel.room);
        channel.blocked.store(1, relaxed);
        if (may_go_on() || may_go_on_without_the_dead()) break;
        if (const bool late = has_passed(deadline); late || participant_->is_shut_down()) {
            channel.blocked.store(0, relaxed);
            if (!late) return &shut_down_error();
            if (found.slowest) {
                channel.held_back_by.store(found.slowest->endpoint.participant.load(relaxed),
                                           relaxed);
            }
            channel.timeouts.fetch_add(1, relaxed);
            return fail(held_back(participant_->registry(), topic_, found.slowest, max_block_));
        }
        wait(channel.room, seen, std::min(deadline, deadline_after(nap)));
    }
    channel.blocked.store(0, relaxed);
    return nullptr;
}

Result<void> PublisherCore::wait_for_subscribers(std::size_t count, Timeout timeout) noexcept {
    if (fork_guard_.inherited()) return inherited_handle();
    const auto found = [&] { return participant_->is_shut_down() || subscriber_count() >= count; };
    const bool ended = participant_->wait_until(channel()->room, deadline_after(timeout), found);
    if (participant_->is_shut_down()) return shut_down_error();
    if (ended) return {};
    return Error(Errc::timed_out,
                 "topic '{s}' has {0} of {1} subscribers after {2} ms; start them, or compare the "
                 "topic and domain with shm-inspect",
                 topic_, {subscriber_count(), count, in_milliseconds(timeout)});
}

Result<void> wait_for_subscribers(PublisherCore& core, std::size_t count,
                                  Timeout timeout) noexcept {
    return core.wait_for_subscribers(count, timeout);
}

}  // namespace floe::detail
