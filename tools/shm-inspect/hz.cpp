#include <algorithm>
#include <iomanip>
#include <utility>

#include "commands.hpp"
#include "guest.hpp"
#include "json.hpp"
#include "program.hpp"
#include "reports.hpp"
#include "stop.hpp"
#include "text.hpp"
#include "traffic.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

/// Measures from arrival to arrival, so that a rate does not depend on where an interval cuts it.
class ArrivalMeter {
public:
    void record(std::uint64_t size, std::uint64_t skipped) {
        const auto now = Clock::now();
        pulse_.samples += 1 + skipped;
        if (has_last_) {
            const double gap = in_seconds(now - last_);
            const auto samples = static_cast<double>(1 + skipped);
            seconds_ += gap;
            timed_ += samples;
            bytes_ += samples * static_cast<double>(size);
            if (skipped == 0) {
                pulse_.shortest_gap = std::min(pulse_.shortest_gap.value_or(gap), gap);
                pulse_.longest_gap = std::max(pulse_.longest_gap.value_or(gap), gap);
            }
        }
        last_ = now;
        has_last_ = true;
    }

    /// Ends an interval.
    Pulse read() {
        Pulse pulse = std::exchange(pulse_, {});
        if (seconds_ > 0) {
            pulse.rate = timed_ / seconds_;
            pulse.bandwidth = bytes_ / seconds_;
        }
        seconds_ = timed_ = bytes_ = 0;
        return pulse;
    }

private:
    Pulse pulse_;
    Clock::time_point last_;
    bool has_last_ = false;
    double seconds_ = 0;
    double timed_ = 0;
    double bytes_ = 0;
};

std::string pulse_line(const std::vector<std::string>& cells) {
    std::ostringstream line;
    for (const std::string& cell : cells) line << std::setw(14) << cell;
    return line.str() + '\n';
}

std::string render_pulse(const Pulse& pulse) {
    const auto gap = [](std::optional<double> seconds) {
        return seconds ? decimal(*seconds * 1e3, 3) + " ms" : "-";
    };
    return pulse_line({concat(pulse.samples), frequency(pulse.rate), bandwidth(pulse.bandwidth),
                       gap(pulse.shortest_gap), gap(pulse.longest_gap)});
}

/// Prints `measure(deadline)` for each interval.
template <class Measure>
Status report_pulses(const Options& options, const Pace& pace, Measure measure) {
    if (!options.json) emit(pulse_line({"SAMPLES", "RATE", "BANDWIDTH", "MIN GAP", "MAX GAP"}));
    for (std::uint64_t shown = 0; pace.count == 0 || shown < pace.count; ++shown) {
        const floe::Result<Pulse> pulse = measure(Clock::now() + from_seconds(pace.interval));
        if (stop_requested()) break;
        if (!pulse) return fail(pulse.error());
        emit(options.json ? to_json_line(*pulse) : render_pulse(*pulse));
    }
    return Status::fine;
}

Status time_arrivals(const Options& options, const Pace& pace, floe::UntypedSubscriber& in) {
    ArrivalMeter meter;
    std::uint64_t lost = 0;
    return report_pulses(options, pace, [&](Clock::time_point deadline) -> floe::Result<Pulse> {
        for (auto now = Clock::now(); now < deadline && !stop_requested(); now = Clock::now()) {
            const auto sample = in.take(std::min<Clock::duration>(deadline - now, longest_nap));
            if (!sample && sample.error().code() == floe::Errc::timed_out) continue;
            if (!sample) return sample.error();
            const std::uint64_t lost_now = in.lost();
            meter.record(sample->size(), lost_now - std::exchange(lost, lost_now));
        }
        return meter.read();
    });
}

/// Needs no endpoint, and so knows no gaps.
Status count_from_outside(const Options& options, const Pace& pace, const std::string& topic) {
    floe::Monitor monitor(options.domain);
    auto earlier = monitor.snapshot();
    if (!earlier) return fail(earlier.error());
    auto then = Clock::now();
    return report_pulses(options, pace, [&](Clock::time_point deadline) -> floe::Result<Pulse> {
        sleep_until(deadline);
        auto snapshot = monitor.snapshot();
        if (!snapshot) return snapshot.error();
        const auto now = Clock::now();
        Pulse pulse;
        for (const Traffic& one : traffic_between(*earlier, *snapshot, in_seconds(now - then))) {
            if (one.event || one.name != topic) continue;
            pulse = {one.samples, one.rate, one.bandwidth, {}, {}};
        }
        earlier = std::move(snapshot);
        then = now;
        return pulse;
    });
}

}  // namespace

Status run_hz(const Options& options, const Visit& visit, const Pace& pace) {
    catch_stop_signals();
    const auto self = join_as_guest("hz", options, visit);
    if (!self) return fail_unless_stopped(self.error());
    // Skipped samples are counted, so a short queue loses nothing but their gaps.
    auto in = self->untyped_subscriber(visit.topic, floe::keep_latest(4));
    if (in) {
        mention_silence(*in, visit.topic);
        return time_arrivals(options, pace, *in);
    }
    if (in.error().code() != floe::Errc::timed_out) return fail(in.error());
    complain(in.error().message());
    complain("reading the publishers' counters instead");
    return count_from_outside(options, pace, visit.topic);
}

}  // namespace tools::shm_inspect
