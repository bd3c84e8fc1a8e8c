#pragma once

// floe in a large system: among many participants, with a huge pool, and after a death.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "child.hpp"
#include "floe_contender.hpp"

namespace bench {

inline std::string numbered_topic(std::size_t number) {
    return "Vehicle/Unit" + std::to_string(number) + "/State";
}

/// One of a crowd. It publishes one sample on each of its `topics`, subscribes to as many of the
/// participant before it, and then does nothing.
inline Figures play_bystander(const Settings& settings) {
    Child::die_with_parent();
    const auto participant = floe::Participant::join("bystander").value();
    std::vector<floe::Publisher<Message>> publishers;
    std::vector<floe::Subscriber<Message>> subscribers;
    for (std::uint32_t index = 0; index < settings.topics; ++index) {
        const std::uint32_t own = (settings.member + 1) * settings.topics + index;
        publishers.push_back(participant.publisher<Message>(numbered_topic(own)).value());
        publishers.back().publish(Message{}).value();
        const std::uint32_t heard = settings.member == 0 ? own : own - settings.topics;
        subscribers.push_back(
            participant.subscriber<Message>(numbered_topic(heard), floe::keep_latest(8)).value());
    }
    Child::report_ready();
    Child::idle();
}

/// `others` processes, on any core, with `topics` topics each.
class Crowd {
public:
    explicit Crowd(const Settings& settings) {
        while (members_.size() < settings.others) {
            members_.emplace_back(
                std::vector<std::string>{"bystander", "member=" + std::to_string(members_.size()),
                                         "topics=" + std::to_string(settings.topics)});
        }
    }

    /// All at once, or the survivors would clean up after each.
    ~Crowd() {
        for (const Child& member : members_) member.kill();
    }

    void check_running() const {
        for (const Child& member : members_) member.check_running();
    }

    std::vector<double> cpu_times() const {
        std::vector<double> times;
        for (const Child& member : members_) times.push_back(member.cpu_time());
        return times;
    }

private:
    std::deque<Child> members_;
};

/// The share of a core, in percent, that the participants of a crowd take.
inline Figures time_idling(const Crowd& crowd, const Settings& settings) {
    const auto heartbeat = floe::Config().heartbeat;
    std::this_thread::sleep_for(2 * heartbeat);  // The first beats touch new pages.
    const auto start = Clock::now();
    const std::vector<double> before = crowd.cpu_times();
    // Whole periods, so that each participant beats equally often.
    const auto beats = std::max<std::int64_t>(5 * settings.length / heartbeat, 2);
    std::this_thread::sleep_until(start + beats * heartbeat);
    const double elapsed = nanoseconds(Clock::now() - start);
    std::vector<double> shares = crowd.cpu_times();
    crowd.check_running();
    for (std::size_t i = 0; i < shares.size(); ++i) {
        shares[i] = (shares[i] - before[i]) / elapsed * 100;
    }
    return {{"mean_percent", mean(shares)}, {"busiest_percent", quantile(shares, 1)}};
}

/// Creating a publisher on a new topic, and then a subscriber to it. Closing them is not timed.
inline Figures time_creation(const floe::Participant& participant, const Settings& settings) {
    std::vector<double> publishers;
    std::vector<double> subscribers;
    const auto end = Clock::now() + settings.length / 2;
    while (publishers.size() < 15 || Clock::now() < end) {
        const std::string topic = numbered_topic(1'000'000 + publishers.size());
        const auto start = Clock::now();
        const auto publisher = participant.publisher<Message>(topic).value();
        const auto between = Clock::now();
        const auto reader = participant.subscriber<Message>(topic, floe::keep_latest(8)).value();
        subscribers.push_back(nanoseconds(Clock::now() - between));
        publishers.push_back(nanoseconds(between - start));
        if (publisher.subscriber_count() != 1) fail("a new subscriber was not matched");
    }
    return {{"publisher_ns", quantile(publishers, 0.5)},
            {"subscriber_ns", quantile(subscribers, 0.5)}};
}

/// Latency, and then the creation of endpoints.
inline Figures measure_pair_in_domain(Floe& contender, Pair& pair, const Settings& settings) {
    Figures figures = measure_latency(contender, pair, settings);
    if (pair.leads()) {
        figures.merge(time_creation(contender.participant(), settings));
        const floe::Snapshot domain = contender.participant().snapshot().value();
        if (domain.participants.size() != settings.others + 2 ||
            domain.topics.size() != std::size_t{settings.others} * settings.topics) {
            fail("the domain does not hold the participants and topics that were asked for");
        }
    }
    pair.meet();
    return figures;
}

/// What the victim's chunks hold. No other process uses their pool.
using Evidence = std::array<std::byte, 4096>;

/// Dies with a loan out and a sample held.
inline Figures play_victim(const Settings& /*settings*/) {
    Child::die_with_parent();
    const auto participant = floe::Participant::join("victim").value();
    auto publisher = participant.publisher<Evidence>("from-victim").value();
    auto subscriber = participant.subscriber<Evidence>("to-victim", floe::lossless(8)).value();
    const auto loan = publisher.loan().value();
    Child::report_ready();
    const auto sample = subscriber.take(floe::forever).value();
    Child::idle();
}

/// Whether the domain still lists the victim, and how many chunks of its pool are in use.
inline std::pair<bool, std::uint64_t> traces_of_victim(const floe::Participant& survivor) {
    const floe::Snapshot domain = survivor.snapshot().value();
    std::uint64_t used = 0;
    for (const floe::PoolInfo& pool : domain.segments.at(0).pools) {
        if (pool.size >= sizeof(Evidence)) used += pool.used.value_or(0);
    }
    return {std::any_of(domain.participants.begin(), domain.participants.end(),
                        [](const floe::ParticipantInfo& one) { return one.name == "victim"; }),
            used};
}

/// From a SIGKILL until the victim's entry and endpoints are gone and its chunks are free. The
/// survivor only looks, so it is a background thread that finds the death.
inline Figures time_clean_up(const Settings& settings) {
    const auto survivor = floe::Participant::join("survivor").value();
    auto publisher = survivor.publisher<Evidence>("to-victim").value();
    const auto reader = survivor.subscriber<Evidence>("from-victim", floe::keep_latest(8)).value();

    // The time depends on where the kill falls in both heartbeats.
    std::mt19937 random(std::random_device{}());
    const auto sleep_part_of_a_beat = [&] {
        std::this_thread::sleep_for(survivor.config().heartbeat *
                                    std::uniform_real_distribution<>()(random));
    };
    std::vector<double> times;
    for (const auto end = Clock::now() + 5 * settings.length;
         times.empty() || Clock::now() < end;) {
        sleep_part_of_a_beat();
        const Child victim({"victim"});
        publisher.publish(Evidence{}).value();
        if (traces_of_victim(survivor) != std::pair<bool, std::uint64_t>(true, 2)) {
            fail("the victim does not hold its two chunks");
        }
        sleep_part_of_a_beat();
        const auto start = Clock::now();
        victim.kill();
        while (publisher.subscriber_count() != 0 || reader.publisher_count() != 0 ||
               !survivor.participants("victim").value().empty()) {
            if (Clock::now() - start > settings.limit / 2) fail("nobody cleaned up");
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
        times.push_back(nanoseconds(Clock::now() - start));
        // Not timed: in a crowd a snapshot takes many times as long as the clean-up.
        if (traces_of_victim(survivor).second != 0) fail("the victim's chunks are still in use");
    }
    return {{"clean_up_median_ns", quantile(times, 0.5)},
            {"clean_up_worst_ns", quantile(times, 1)},
            {"kills", static_cast<double>(times.size())}};
}

inline Figures measure_idle(const Settings& settings) {
    if (settings.others == 0) fail("idle needs others=N");
    return time_idling(Crowd(settings), settings);
}

/// All that depends on the size of the domain, in one go because a crowd is slow to start.
inline Figures measure_domain(const Settings& settings) {
    const Crowd crowd(settings);
    if (settings.others > 0) print(time_idling(crowd, settings));
    print(time_clean_up(settings));
    return in_pair<Floe, measure_pair_in_domain>(settings);
}

/// What each further topic adds to /dev/shm, once its samples have been round every ring and pool.
inline Figures measure_topic_memory(const Settings& settings) {
    constexpr std::size_t topics = 200;
    constexpr std::uint64_t samples = 3000;
    const auto participant = floe::Participant::join("topics").value();
    const double before = shared_memory_in_use();
    std::vector<std::pair<floe::Publisher<Message>, floe::Subscriber<Message>>> pairs;
    while (pairs.size() < topics) {
        const std::string topic = numbered_topic(pairs.size());
        auto publisher = participant.publisher<Message>(topic).value();
        pairs.emplace_back(
            std::move(publisher),
            participant.subscriber<Message>(topic, floe::keep_latest(settings.depth)).value());
    }
    for (std::uint64_t counter = 1; counter <= samples; ++counter) {
        for (auto& [publisher, subscriber] : pairs) {
            publisher.publish_with([&](Message& message) { fill(&message, counter); }).value();
            const auto sample = subscriber.take().value();
            check_counter(counter_in(sample.data()), counter);
        }
    }
    return {{"bytes", (shared_memory_in_use() - before) / topics}};
}

/// The least payload of whole cache lines that always takes a chunk.
using Chunkful = std::array<Message, 2>;

/// A topic whose unread samples keep chunks in use.
class Backlog {
public:
    Backlog(const floe::Participant& participant, const std::string& topic)
        : publisher_(participant.publisher<Chunkful>(topic).value()),
          subscriber_(
              participant.subscriber<Chunkful>(topic, floe::lossless(floe::max_depth)).value()) {}

    bool is_empty() const { return sent_ == taken_; }
    bool is_full() const { return sent_ - taken_ == floe::max_depth; }

    /// False if the pool is exhausted.
    bool push() {
        auto loan = publisher_.loan();
        if (!loan) {
            expect(loan.error(), floe::Errc::pool_exhausted);
            return false;
        }
        fill(loan->data(), ++sent_);
        publisher_.publish(std::move(*loan)).value();
        return true;
    }

    void pop() {
        const auto sample = subscriber_.take().value();
        check_counter(counter_in(sample.data()), ++taken_);
    }

private:
    floe::Publisher<Chunkful> publisher_;
    floe::Subscriber<Chunkful> subscriber_;
    std::uint64_t sent_ = 0;
    std::uint64_t taken_ = 0;
};

/// Loans from a pool of `chunks`, of which 1,000 are free. Each step frees a chunk on one random
/// topic and loans one on another, so the free chunks are scattered, and a publisher cannot live on
/// its own. The publish is timed too, since a search could as well happen there.
inline Figures measure_full_pool(const Settings& settings) {
    constexpr std::uint32_t topics = 1000;
    constexpr std::uint32_t spare = 1000;
    if (settings.chunks < 2 * spare || settings.chunks >= topics * floe::max_depth) {
        fail("chunks must be from 2000 to 1023999");
    }
    floe::ParticipantOptions options;
    options.config.emplace().segments.emplace_back().pools = {{sizeof(Chunkful), settings.chunks}};
    const auto participant = floe::Participant::join("hoarder", options).value();
    std::deque<Backlog> backlogs;
    while (backlogs.size() < topics) {
        backlogs.emplace_back(participant, numbered_topic(backlogs.size()));
    }
    std::mt19937 random(std::random_device{}());
    const auto any_but = [&](bool (Backlog::*unfit)() const) -> Backlog& {
        while (true) {
            Backlog& backlog = backlogs[random() % topics];
            if (!(backlog.*unfit)()) return backlog;
        }
    };
    const auto push = [](Backlog& backlog) {
        if (!backlog.push()) fail("pool_exhausted, though the pool has free chunks");
    };

    // Topic by topic, so that the oldest samples lie all over the pool.
    for (std::uint64_t chunk = 0; chunk < settings.chunks; ++chunk) {
        push(backlogs[chunk * topics / settings.chunks]);
    }
    const auto asked = Clock::now();
    if (backlogs.front().push()) fail("a full pool gave a loan");
    const double refusal = nanoseconds(Clock::now() - asked);
    for (std::uint32_t left = spare; left > 0; --left) any_but(&Backlog::is_empty).pop();

    std::vector<double> times;
    for (const auto end = Clock::now() + 2 * settings.length;
         times.size() < 15 || Clock::now() < end;) {
        any_but(&Backlog::is_empty).pop();
        Backlog& backlog = any_but(&Backlog::is_full);
        const auto start = Clock::now();
        push(backlog);
        times.push_back(nanoseconds(Clock::now() - start));
    }
    return {{"median_ns", quantile(times, 0.5)},
            {"mean_ns", mean(times)},
            {"p99_ns", quantile(times, 0.99)},
            {"worst_ns", quantile(times, 1)},
            {"refusal_ns", refusal},
            {"loans", static_cast<double>(times.size())}};
}

}  // namespace bench
