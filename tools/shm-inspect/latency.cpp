#include <algorithm>
#include <tuple>

#include "commands.hpp"
#include "guest.hpp"
#include "histogram.hpp"
#include "json.hpp"
#include "screen.hpp"
#include "table.hpp"
#include "text.hpp"
#include "trace_file.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

/// How often the subscribers' traces are read.
constexpr std::chrono::milliseconds collection_period(2);

/// Gathers the waits and holds of each subscriber, from its start on.
class LatencyMeter {
public:
    LatencyMeter(const floe::Participant& self, const std::string& pattern,
                 const LatencyOptions& options)
        : self_(self), pattern_(pattern), tracer_(must(self.tracer(pattern))) {
        if (!options.trace.empty()) trace_.emplace(options.trace, options.force);
        look();
    }

    void collect() {
        stages_.clear();
        const auto outcome = tracer_.collect(stages_);
        if (!outcome && !std::exchange(has_warned_, true))
            complain("warning: " + outcome.error().message());
        const auto is_news = [this](const floe::Stage& one) {
            return rows_.count(one.subscriber) == 0 || participants_.count(one.origin) == 0;
        };
        if (std::any_of(stages_.begin(), stages_.end(), is_news)) look();
        for (const floe::Stage& stage : stages_) {
            floe::ParticipantInfo& origin = participants_[stage.origin];
            origin.id = stage.origin;
            const auto row = rows_.find(stage.subscriber);
            if (row == rows_.end()) {
                ++nameless_;  // Its subscriber has come and gone between two looks.
                continue;
            }
            (stage.is_hold ? row->second.hold : row->second.wait).add(stage.to - stage.from);
            if (trace_) trace_->add(stage, origin, row->second.subscriber);
        }
    }

    /// By topic. One that has gone is reported a last time.
    std::vector<Latency> report() {
        const std::set<floe::Id> present = look();
        collect();
        std::vector<Latency> all;
        for (auto row = rows_.begin(); row != rows_.end();) {
            Latency& one = all.emplace_back(row->second.subscriber);
            one.wait = row->second.wait.spread();
            one.hold = row->second.hold.spread();
            row = row->first > *present.rbegin() || present.count(row->first) != 0
                      ? std::next(row)
                      : rows_.erase(row);
        }
        for (auto one = participants_.begin(); one != participants_.end();)
            one = present.count(one->first) != 0 ? std::next(one) : participants_.erase(one);
        if (trace_) trace_->keep_only(present);
        std::stable_sort(all.begin(), all.end(), [](const Latency& a, const Latency& b) {
            return std::tie(a.event, a.topic) < std::tie(b.event, b.topic);
        });
        return all;
    }

    std::uint64_t unseen() const { return tracer_.missed() + nameless_; }

    void finish() {
        if (trace_) trace_->finish();
    }

private:
    struct Row {
        Latency subscriber;
        Histogram wait{};
        Histogram hold{};
    };

    /// Learns the names of newcomers, and returns the ids of all who are there.
    std::set<floe::Id> look() {
        std::set<floe::Id> present{self_.id()};
        for (const floe::ParticipantInfo& one : must(self_.participants())) {
            participants_[one.id] = one;
            present.insert(one.id);
        }
        for (const floe::EndpointInfo& one : must(self_.find(pattern_))) {
            present.insert(one.id);
            const bool is_event = one.role == floe::Role::event_subscriber;
            if (is_event || one.role == floe::Role::subscriber)
                rows_.try_emplace(one.id, Row{{one.topic, is_event, one.id, one.participant}});
        }
        return present;
    }

    const floe::Participant& self_;
    std::string pattern_;
    floe::Tracer tracer_;
    std::optional<TraceFile> trace_;
    std::vector<floe::Stage> stages_;
    std::map<floe::Id, Row> rows_;
    std::map<floe::Id, floe::ParticipantInfo> participants_;
    std::uint64_t nameless_ = 0;
    bool has_warned_ = false;
};

std::string render_latencies(const std::vector<Latency>& latencies, std::uint64_t unseen,
                             std::optional<std::size_t> width) {
    Table table({{"SUBSCRIBER"},
                 {"TIME"},
                 {"SAMPLES", Align::right},
                 {"P50", Align::right},
                 {"P90", Align::right},
                 {"P99", Align::right},
                 {"MAX", Align::right}});
    const auto add = [&](const std::string& label, const char* what, const Spread& spread) {
        const auto cell = [&](double seconds) {
            return spread.count != 0 ? time_span(seconds) : "-";
        };
        table.add_row({label, what, concat(spread.count), cell(spread.median), cell(spread.p90),
                       cell(spread.p99), cell(spread.max)});
    };
    const Latency* last = nullptr;
    for (const Latency& one : latencies) {
        if (last == nullptr || last->topic != one.topic || last->event != one.event)
            table.add_line({one.topic + (one.event ? " (event)" : ""), Tone::strong});
        last = &one;
        add(concat("  ", one.participant.name, " (pid ", one.participant.pid, ')'), "wait",
            one.wait);
        if (!one.event) add("", "hold", one.hold);
    }
    if (table.empty()) table.add_line("No subscribers.");
    if (unseen != 0)
        table.add_line(concat(counted(unseen, "time"), " came too fast to be counted."));
    if (width) table.fit(*width);
    return concat(table);
}

/// Until `q` or a stop. What it showed last stays on the terminal.
void fill_screen_with_latencies(LatencyMeter& meter, const Pace& pace) {
    {
        Screen screen;
        auto due = Clock::now() + from_seconds(std::min(pace.interval, 0.25));
        while (screen.wait(Clock::now() + collection_period) != Screen::Wake::quit) {
            meter.collect();
            if (Clock::now() < due) continue;
            due = Clock::now() + from_seconds(pace.interval);
            const std::vector<Latency> latencies = meter.report();
            screen.draw(render_latencies(latencies, meter.unseen(), screen.size().columns));
        }
    }
    const std::vector<Latency> latencies = meter.report();
    emit(render_latencies(latencies, meter.unseen(), std::nullopt));
}

void print_latencies(LatencyMeter& meter, const Pace& pace, bool json) {
    for (std::uint64_t shown = 0; !stop_requested() && (pace.count == 0 || shown < pace.count);
         ++shown) {
        const auto due = Clock::now() + from_seconds(pace.interval);
        while (Clock::now() < due && sleep_until(std::min(due, Clock::now() + collection_period)))
            meter.collect();
        const std::vector<Latency> latencies = meter.report();
        emit(json ? to_json_line(latencies, meter.unseen())
                  : (shown == 0 ? "" : "\n") +
                        render_latencies(latencies, meter.unseen(), std::nullopt));
    }
}

}  // namespace

Status run_latency(const Options& options, const Visit& visit, const std::string& pattern,
                   const Pace& pace, const LatencyOptions& latency) {
    catch_stop_signals();
    const auto self = join_as_guest("latency", options, visit);
    if (!self) return fail_unless_stopped(self.error());
    LatencyMeter meter(*self, pattern, latency);
    if (on_terminal() && !options.json && pace.count == 0) {
        fill_screen_with_latencies(meter, pace);
    } else {
        print_latencies(meter, pace, options.json);
    }
    meter.finish();
    return Status::fine;
}

}  // namespace tools::shm_inspect
