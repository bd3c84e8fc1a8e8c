#pragma once

// The measuring loops, which every contender shares. Both processes run the same function, and the
// leader prints the figures as a line of JSON. link.hpp says what a contender provides.

#include <sys/statvfs.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "fail.hpp"
#include "link.hpp"
#include "pair.hpp"
#include "settings.hpp"
#include "timing.hpp"

namespace bench {

using Figures = std::map<std::string, double>;

/// Half a round trip, timed in blocks.
template <class Contender>
Figures measure_latency(Contender& contender, Pair& pair, const Settings& settings) {
    Link<Contender> link(contender, pair, settings);
    if (!pair.leads()) {
        link.echo();
        return {};
    }
    const double round_trip = median_step([&] { link.round_trip(); }, settings.length);
    link.round_trip(true);
    return {{"median_ns", round_trip / 2}, {"round_trip_ns", round_trip}};
}

/// Percentiles of half a round trip, timed singly.
template <class Contender>
Figures measure_percentiles(Contender& contender, Pair& pair, const Settings& settings) {
    Link<Contender> link(contender, pair, settings);
    if (!pair.leads()) {
        link.echo();
        return {};
    }
    std::vector<double> trips = single_steps([&] { link.round_trip(); }, settings.length);
    link.round_trip(true);
    Figures figures = {{"round_trips", static_cast<double>(trips.size())}};
    for (const std::string rank : {"1", "25", "50", "75", "90", "95", "99", "99.5", "99.9"}) {
        figures["p" + rank + "_ns"] = quantile(trips, std::stod(rank) / 100) / 2;
    }
    return figures;
}

/// A round trip after a pause, so that no thread of a library is still awake from the last.
template <class Contender>
Figures measure_paced(Contender& contender, Pair& pair, const Settings& settings) {
    Link<Contender> link(contender, pair, settings);
    if (!pair.leads()) {
        link.echo();
        return {};
    }
    const auto trips_for = [&](Clock::duration length) {
        std::vector<double> trips;
        for (const auto end = Clock::now() + length; trips.size() < 15 || Clock::now() < end;) {
            std::this_thread::sleep_for(settings.period());
            const auto start = Clock::now();
            link.round_trip();
            trips.push_back(nanoseconds(Clock::now() - start));
        }
        return trips;
    };
    // At the same pace, since the effect of a burst lasts through the timed part.
    trips_for(settings.length / 2);
    std::vector<double> trips = trips_for(settings.length);
    link.round_trip(true);
    return {{"round_trip_ns", quantile(trips, 0.5)}};
}

/// Messages a second in one direction, until the follower confirms the last. It is a mean, because
/// a median would hide the time that a writer spends held back.
template <class Contender>
Figures measure_stream(Contender& contender, Pair& pair, const Settings& settings) {
    constexpr int messages_between_clocks = 1024;
    Link<Contender> link(contender, pair, settings);

    const auto stream_for = [&](Clock::duration length) {
        if (!pair.leads()) {
            while (!link.receive()) {
            }
            link.send();
            return 0.0;
        }
        double messages = 1;  // The last one.
        const auto start = Clock::now();
        for (; Clock::now() - start < length; messages += messages_between_clocks) {
            for (int left = messages_between_clocks; left > 0; --left) link.send();
        }
        link.round_trip(true);
        return messages / nanoseconds(Clock::now() - start) * 1e9;
    };
    stream_for(warm_up_for(settings.length));
    return {{"per_second", stream_for(settings.length)}};
}

/// Fails unless `reader` holds exactly the last `depth` messages of a series.
template <class Reader>
void check_newest(Reader& reader, std::uint32_t depth) {
    std::uint64_t first = 0;
    for (std::uint32_t index = 0; index < depth; ++index) {
        std::uint64_t counter = 0;
        if (!reader.poll(counter)) fail("a subscriber kept too few messages");
        if (index == 0) first = counter & ~last_mark;
        if (check_counter(counter, first + index) != (index + 1 == depth)) {
            fail("a subscriber did not keep the newest messages");
        }
    }
}

/// The writer's cost for one message. Its subscribers, all in the follower, read only afterwards.
template <class Contender>
Figures measure_publish(Contender& contender, Pair& pair, const Settings& settings) {
    if (!pair.leads()) {
        std::deque<typename Contender::Reader> readers;
        while (readers.size() < settings.subscribers) readers.emplace_back(contender, Route::out);
        pair.meet();  // Subscribed.
        pair.meet();  // Published.
        for (auto& reader : readers) check_newest(reader, settings.depth);
        pair.meet();  // Checked.
        return {};
    }
    typename Contender::Writer writer(contender, Route::out);
    pair.meet();  // Subscribed.
    await_connection(writer);
    std::uint64_t sent = 0;
    const double cost = median_step([&] { writer.send(++sent); }, settings.length);
    writer.send(++sent | last_mark);
    pair.meet();  // Published.
    pair.meet();  // Checked.
    return {{"median_ns", cost}};
}

/// The share of one core, in percent, that a writer and a sleeping reader take together, with all
/// their threads, at a fixed rate. Nobody fills or reads more than the counter, so this is the
/// transport's own cost.
template <class Contender>
Figures measure_camera(Contender& contender, Pair& pair, const Settings& settings) {
    const auto period = settings.period();
    const std::int64_t frames = std::max<std::int64_t>(3 * settings.length / period, 3);
    const auto stream = [&](auto& endpoint, auto pass_frame) {
        await_connection(endpoint);
        pair.meet();
        // Once round the queue, so that first uses of memory are over.
        for (std::uint32_t left = settings.depth + 2; left > 0; --left) {
            pass_frame();
            pair.meet();
        }
        const auto start = Clock::now();
        const double before = cpu_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
        for (std::int64_t frame = 1; frame <= frames; ++frame) {
            if (pair.leads()) std::this_thread::sleep_until(start + frame * period);
            pass_frame();
            // At a high rate, a reader that the machine holds up would overflow even a deep queue.
            if (frame % 128 == 0) pair.meet();
        }
        pair.meet();
        const double used = pair.sum(cpu_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - before);
        // Over the time that the frames should take, so that falling behind is no advantage.
        return Figures{{"percent", used / nanoseconds(frames * period) * 100},
                       {"frames_per_second",
                        static_cast<double>(frames) / nanoseconds(Clock::now() - start) * 1e9}};
    };
    std::uint64_t count = 0;
    if (pair.leads()) {
        typename Contender::Writer writer(contender, Route::out);
        return stream(writer, [&] { writer.send(++count); });
    }
    typename Contender::Reader reader(contender, Route::out);
    return stream(reader, [&] { check_counter(reader.wait(), ++count); });
}

/// The bytes that all of /dev/shm holds, unlinked files included.
inline double shared_memory_in_use() {
    struct statvfs usage = {};
    if (statvfs("/dev/shm", &usage) != 0) fail_call("statvfs");
    return static_cast<double>((usage.f_blocks - usage.f_bfree) * usage.f_frsize);
}

/// That, while the pair is still connected.
template <class Contender>
Figures measure_memory(Contender& contender, Pair& pair, const Settings& settings) {
    // Enough to go round any ring many times, so that lazily committed pages count.
    constexpr int round_trips = 10'000;
    Link<Contender> link(contender, pair, settings);
    if (!pair.leads()) {
        link.echo();
        return {};
    }
    for (int left = round_trips; left > 0; --left) link.round_trip(left == 1);
    return {{"bytes", shared_memory_in_use()}};
}

inline void print(const Figures& figures) {
    const char* before = "{";
    for (const auto& [name, value] : figures) {
        std::printf("%s\"%s\": %.9g", before, name.c_str(), value);
        before = ", ";
    }
    std::puts("}");
    std::fflush(stdout);  // A process that is forked later must not print it again.
}

using Measure = Figures (*)(const Settings&);
using Measures = std::map<std::string, Measure>;

/// Runs `Loop` in both processes of a pair. Neither returns, since the rest of the stack belongs to
/// the watchdog.
template <class Contender, Figures (*Loop)(Contender&, Pair&, const Settings&)>
Figures in_pair(const Settings& settings) {
    {
        Contender contender(settings);
        Pair pair(settings);
        contender.join(pair.side());
        const Figures figures = Loop(contender, pair, settings);
        if (pair.leads()) print(figures);
    }
    std::exit(EXIT_SUCCESS);
}

/// A contender program's `main`. `measures` are those that it has beyond the common ones.
template <class Contender>
int run(int argc, char** argv, Measures measures = {}) {
    measures.insert({
        {"latency", in_pair<Contender, measure_latency<Contender>>},
        {"percentiles", in_pair<Contender, measure_percentiles<Contender>>},
        {"paced", in_pair<Contender, measure_paced<Contender>>},
        {"stream", in_pair<Contender, measure_stream<Contender>>},
        {"publish", in_pair<Contender, measure_publish<Contender>>},
        {"camera", in_pair<Contender, measure_camera<Contender>>},
        {"memory", in_pair<Contender, measure_memory<Contender>>},
    });
    const Settings settings = parse_settings(argc, argv);
    touched_lines =
        settings.whole || settings.bytes == sizeof(Message) ? settings.bytes / sizeof(Message) : 0;
    const auto measure = measures.find(settings.measure);
    if (measure == measures.end()) fail("unknown measure: " + settings.measure);
    const Figures figures = measure->second(settings);
    if (!figures.empty()) print(figures);
    return 0;
}

}  // namespace bench
