// The program that measures floe.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "floe_contender.hpp"
#include "floe_memory.hpp"
#include "floe_scale.hpp"
#include "measures.hpp"

namespace bench {
namespace {

/// `measure_stream` with `publish_batch` and `take_batch`.
Figures measure_batches(Floe& contender, Pair& pair, const Settings& settings) {
    constexpr std::size_t batch = 64;
    const floe::Participant& participant = contender.participant();
    std::uint64_t count = 0;

    if (!pair.leads()) {
        auto subscriber =
            participant.subscriber<Message>("batches", floe::lossless(settings.depth)).value();
        pair.meet();  // Subscribed.
        for (int series = 0; series < 2; ++series) {
            for (bool last = false; !last;) {
                const auto taken = subscriber.take_batch(batch, [&](const Message& message) {
                    last = check_counter(counter_in(&message), ++count);
                });
                if (taken) continue;
                expect(taken.error(), floe::Errc::empty);
                relax();
            }
            pair.meet();  // Received.
        }
        return {};
    }

    auto publisher = participant.publisher<Message>("batches").value();
    pair.meet();  // Subscribed.
    const auto send = [&](std::size_t messages, std::uint64_t mark) {
        for (const std::uint64_t end = count + messages; count < end;) {
            const auto sent = publisher.publish_batch(
                std::min<std::uint64_t>(batch, end - count),
                [&](std::size_t index, Message& one) { fill(&one, (count + index + 1) | mark); });
            if (sent) {
                count += *sent;
            } else {
                expect(sent.error(), floe::Errc::timed_out);
            }
        }
    };
    const auto stream_for = [&](Clock::duration length) {
        const std::uint64_t before = count;
        const auto start = Clock::now();
        while (Clock::now() - start < length) send(64 * batch, 0);
        send(1, last_mark);
        pair.meet();  // Received.
        return static_cast<double>(count - before) / nanoseconds(Clock::now() - start) * 1e9;
    };
    stream_for(warm_up_for(settings.length));
    return {{"per_second", stream_for(settings.length)}};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    return run<Floe>(argc, argv,
                     {{"batches", in_pair<Floe, measure_batches>},
                      {"call", in_pair<Floe, measure_call<Floe>>},
                      {"wait", in_pair<Floe, measure_wait<Floe>>},
                      {"start-up", measure_start_up<Floe>},
                      {"domain", measure_domain},
                      {"idle", measure_idle},
                      {"topic-memory", measure_topic_memory},
                      {"fan-out", in_pair<Floe, measure_fan_out<Floe>>},
                      {"full-pool", measure_full_pool},
                      {"cliff", measure_cliff},
                      {"creep", measure_creep},
                      {"spares", measure_spares},
                      {"doomed", play_doomed},
                      {"newcomer", play_newcomer<Floe>},
                      {"bystander", play_bystander},
                      {"victim", play_victim}});
}
