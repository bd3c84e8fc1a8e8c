#pragma once

// Measuring loops for what only some contenders have. Beyond link.hpp, they ask for:
//
//   Writer(Contender&, Route, lane)       A further topic for each lane above 0.
//   Selector(Contender&, Route, sources)  One wait set over the route's lane 0, attached last, and
//                                         `sources - 1` further lanes of Route::out.
//                                         void await(), which sleeps until just lane 0 is ready
//                                         std::uint64_t wait(), which also takes its message
//   Client(Contender&)                    bool connected()
//                                         std::uint64_t call(std::uint64_t counter), which polls
//   Server(Contender&)                    std::uint64_t serve(), which polls for one request, and
//                                         responds with its counter

#include <atomic>
#include <cstdint>
#include <deque>
#include <thread>
#include <vector>

#include "child.hpp"
#include "harness.hpp"

namespace bench {

/// A whole request and its response.
template <class Contender>
Figures measure_call(Contender& contender, Pair& pair, const Settings& settings) {
    std::uint64_t count = 0;
    if (!pair.leads()) {
        typename Contender::Server server(contender);
        pair.meet();  // Offered.
        while (!check_counter(server.serve(), ++count)) {
        }
        pair.meet();  // Answered.
        return {};
    }
    pair.meet();  // Offered.
    typename Contender::Client client(contender);
    await_connection(client);
    const auto call = [&](std::uint64_t mark) {
        ++count;
        check_counter(client.call(count | mark), count);
    };
    const double cost = median_step([&] { call(0); }, settings.length);
    call(last_mark);
    pair.meet();  // Answered.
    return {{"median_ns", cost}};
}

/// Both sides wait on `sources` subscribers, each with a live publisher, of which one gets
/// messages. Gives half a round trip, and the cost of a wait alone when that one is ready already.
template <class Contender>
Figures measure_wait(Contender& contender, Pair& pair, const Settings& settings) {
    std::deque<typename Contender::Writer> writers;
    auto& writer = writers.emplace_back(contender, pair.leads() ? Route::out : Route::back);
    for (std::uint32_t lane = 1; pair.leads() && lane < settings.sources; ++lane) {
        writers.emplace_back(contender, Route::out, lane);
    }
    pair.meet();  // Offered.
    typename Contender::Selector selector(contender, pair.leads() ? Route::back : Route::out,
                                          settings.sources);
    pair.meet();  // Subscribed.
    for (auto& each : writers) await_connection(each);
    pair.meet();  // Connected.

    std::uint64_t count = 0;
    if (!pair.leads()) {
        for (bool last = false; !last;) {
            last = check_counter(selector.wait(), ++count);
            writer.send(count);
        }
        pair.meet();  // Measured.
        return {};
    }
    const auto round_trip = [&] {
        writer.send(++count);
        check_counter(selector.wait(), count);
    };
    const double trip = median_step(round_trip, settings.length);
    writer.send(++count | last_mark);
    const double ready = median_step([&] { selector.await(); }, settings.length / 2);
    check_counter(selector.wait(), count);
    pair.meet();  // Measured.
    return {{"hand_over_ns", trip / 2}, {"ready_ns", ready}};
}

/// What one message costs its writer when each of its readers is a thread that sleeps.
template <class Contender>
Figures measure_fan_out(Contender& contender, Pair& pair, const Settings& settings) {
    if (!pair.leads()) {
        std::deque<typename Contender::Reader> readers;
        std::vector<std::thread> threads;
        std::atomic<std::uint32_t> received{0};
        while (readers.size() < settings.subscribers) {
            threads.emplace_back([&, &reader = readers.emplace_back(contender, Route::out)] {
                std::uint64_t count = 0;
                for (bool last = false; !last;) {
                    last = check_counter(reader.wait(), ++count);
                    if (++received % settings.subscribers == 0) pair.meet();  // Received by all.
                }
            });
        }
        pair.meet();  // Subscribed.
        for (std::thread& thread : threads) thread.join();
        return {};
    }
    typename Contender::Writer writer(contender, Route::out);
    pair.meet();  // Subscribed.
    std::vector<double> times;
    const auto end = Clock::now() + settings.length;
    for (bool last = false; !last;) {
        last = times.size() >= 15 && Clock::now() >= end;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));  // So that all are asleep again.
        const auto start = Clock::now();
        writer.send((times.size() + 1) | (last ? last_mark : 0));
        times.push_back(nanoseconds(Clock::now() - start));
        pair.meet();  // Received by all.
    }
    return {{"median_ns", quantile(times, 0.5)}};
}

/// What the writer of `measure_start_up` keeps for each newcomer.
inline constexpr std::uint64_t greeting = 0x600d;

/// The role that `measure_start_up` starts. It sleeps, to leave the cores to a daemon.
template <class Contender>
Figures play_newcomer(const Settings& settings) {
    Child::die_with_parent();
    Contender contender(settings);
    contender.join(Side::follower);
    typename Contender::Reader reader(contender, Route::out);
    check_counter(reader.wait(), greeting);
    Child::report_ready();
    return {};
}

/// From before a process is created until it has read a sample from a running writer's history.
template <class Contender>
Figures measure_start_up(const Settings& given) {
    Settings settings = given;
    settings.history = 1;
    Contender contender(settings);
    contender.join(Side::leader);
    typename Contender::Writer writer(contender, Route::out);
    writer.send(greeting);

    const auto start_one = [&] {
        Child newcomer({"newcomer", "history=1", "sleeping=1",
                        settings.zero_copy ? "zero_copy=1" : "zero_copy=0"});
        newcomer.finish();
        return nanoseconds(newcomer.start_up());
    };
    start_one();  // Brings the libraries into the page cache.
    std::vector<double> times;
    for (const auto end = Clock::now() + settings.length; times.size() < 3 || Clock::now() < end;) {
        times.push_back(start_one());
    }
    return {{"median_ns", quantile(times, 0.5)}};
}

}  // namespace bench
