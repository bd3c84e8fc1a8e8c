#pragma once

// What floe's pools take over time, and what a full one costs.

#include <sched.h>
#include <sys/mount.h>

#include "floe_scale.hpp"

namespace bench {

template <std::size_t Bytes>
using Block = std::array<Message, Bytes / sizeof(Message)>;

/// Topics with one subscriber each, which reads at once or never.
template <class T>
class Topics {
public:
    Topics(const floe::Participant& participant, std::size_t count, std::uint32_t depth) {
        while (pairs_.size() < count) {
            const std::string topic = numbered_topic(pairs_.size());
            pairs_.emplace_back(participant.publisher<T>(topic).value(),
                                participant.subscriber<T>(topic, floe::keep_latest(depth)).value());
        }
    }

    /// One sample on each.
    void publish() {
        ++counter_;
        for (auto& pair : pairs_) publish(pair.first);
    }
    void exchange() {
        ++counter_;
        for (auto& [publisher, subscriber] : pairs_) {
            publish(publisher);
            const auto sample = subscriber.take().value();
            check_counter(counter_in(sample.data()), counter_);
        }
    }

    /// The mean of a loan and publish.
    double time_publishing(Clock::duration length) {
        const std::size_t rounds_at_once = 1 + 1000 / pairs_.size();
        const std::uint64_t before = counter_;
        const auto start = Clock::now();
        while (Clock::now() - start < length) {
            for (std::size_t round = 0; round < rounds_at_once; ++round) publish();
        }
        return nanoseconds(Clock::now() - start) /
               static_cast<double>((counter_ - before) * pairs_.size());
    }

private:
    void publish(floe::Publisher<T>& publisher) const {
        publisher.publish_with([&](T& block) { fill(block.data(), counter_); }).value();
    }

    std::vector<std::pair<floe::Publisher<T>, floe::Subscriber<T>>> pairs_;
    std::uint64_t counter_ = 0;
};

/// All that /dev/shm holds for `topics` topics of 6 kB, whose samples are read at once.
inline Figures measure_spares(const Settings& settings) {
    const auto participant = floe::Participant::join("topics").value();
    Topics<Block<6016>> topics(participant, settings.topics, 1);
    for (int round = 0; round < 2000; ++round) topics.exchange();
    return {{"bytes", shared_memory_in_use()}};
}

using Job = Block<4032>;

/// It dies with one sample sent and one on loan.
inline Figures play_doomed(const Settings& /*settings*/) {
    Child::die_with_parent();
    auto publisher = floe::Participant::join("doomed").value().publisher<Job>("jobs").value();
    publisher.publish(Job{}).value();
    const auto loan = publisher.loan().value();
    Child::report_ready();
    Child::idle();
}

/// /dev/shm after short-lived publishers and clients, and then after killed processes, as a share
/// of what it was before. `topics` steady topics run beside them.
inline Figures measure_creep(const Settings& settings) {
    const auto participant = floe::Participant::join("steady").value();
    Topics<Job> steady(participant, settings.topics, 1);
    auto jobs = participant.subscriber<Job>("jobs", floe::keep_latest(1)).value();
    auto server = participant.server<Job, Job>("service").value();
    const auto visit = [&] {
        participant.publisher<Job>("jobs").value().publish(Job{}).value();
        jobs.take().value();
        auto pending = participant.client<Job, Job>("service").value().send(Job{}).value();
        server.respond(server.take().value(), Job{}).value();
        pending.take().value();
    };
    const auto kill = [&] {
        const Child doomed({"doomed"});
        jobs.take().value();
    };
    const auto percent_after = [&](std::int64_t times, const auto& step) {
        const double before = shared_memory_in_use();
        for (; times > 0; --times) step(), steady.exchange();
        return 100 * shared_memory_in_use() / before;
    };
    percent_after(2000, [] {});
    return {{"visits_percent", percent_after(250 * settings.length.count(), visit)},
            {"kills_percent", percent_after(5 * settings.length.count() / 2, kill)}};
}

/// A loan and publish as usual, and once subscribers that do not read hold all of the pool.
template <class T>
Figures time_cliff(const Settings& settings, const floe::ParticipantOptions& options) {
    const auto participant = floe::Participant::join("publisher", options).value();
    const auto time_at = [&](std::uint32_t depth) {
        Topics<T> topics(participant, settings.topics, depth);
        for (std::uint32_t round = 0; round < floe::max_depth; ++round) topics.publish();
        return topics.time_publishing(settings.length);
    };
    const double usual = time_at(1);
    return {{"usual_ns", usual}, {"full_ns", time_at(floe::max_depth)}};
}

/// In an eager pool of `chunks`, or with none in the built-in pools and a /dev/shm of 64 MB.
inline Figures measure_cliff(const Settings& settings) {
    floe::ParticipantOptions options;
    if (settings.chunks != 0) {
        if (settings.chunks >= settings.topics * floe::max_depth)
            fail("the queues cannot fill that pool");
        options.config.emplace().segments.emplace_back().pools = {
            {sizeof(Chunkful), settings.chunks}};
        return time_cliff<Chunkful>(settings, options);
    }
    if (unshare(CLONE_NEWNS) != 0 ||
        mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("tmpfs", "/dev/shm", "tmpfs", 0, "size=64m") != 0) {
        fail_call("mounting a /dev/shm of 64 MB");
    }
    if (settings.topics != 1 && settings.topics < 16) fail("the queues cannot fill 64 MB");
    return settings.topics == 1 ? time_cliff<Block<std::size_t{1920} * 1080 * 3>>(settings, options)
                                : time_cliff<Job>(settings, options);
}

}  // namespace bench
