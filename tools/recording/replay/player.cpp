#include "replay/player.hpp"

#include "join.hpp"
#include "program.hpp"
#include "replay/audience.hpp"
#include "replay/outlet.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::recording {
namespace {

using std::uint64_t;

uint64_t nanoseconds_in(Clock::duration length) {
    return static_cast<uint64_t>(std::chrono::nanoseconds(length).count());
}

uint64_t saturating_sum(uint64_t a, uint64_t b) {
    return a + std::min(b, ~a);
}

/// Says when each log time is due.
class Metronome {
public:
    explicit Metronome(double rate) : rate_(rate) {}

    /// That log time is due now, or after this many of the recording's nanoseconds more than the
    /// last.
    void restart(uint64_t log_time, uint64_t pause) {
        origin_ = last_due_ ? *last_due_ + scaled(pause) : Clock::now();
        first_ = log_time;
    }

    Clock::time_point due(uint64_t log_time, Clock::time_point now) {
        // After a long stall it carries on from here, since a burst would overrun subscribers.
        constexpr std::chrono::milliseconds longest_lag(250);
        const auto due = origin_ + scaled(log_time - std::min(log_time, first_));
        if (now - due > longest_lag) origin_ += now - due;
        return *(last_due_ = std::max(due, now - longest_lag));
    }

private:
    Clock::duration scaled(uint64_t nanoseconds) const {
        constexpr double thirty_years = 1e9;
        return from_seconds(std::min(static_cast<double>(nanoseconds) / 1e9 / rate_, thirty_years));
    }

    double rate_;
    Clock::time_point origin_;
    uint64_t first_ = 0;
    std::optional<Clock::time_point> last_due_;
};

class Player {
public:
    Player(Recording& recording, const ReplayOptions& options, StatusLine& line)
        : recording_(recording),
          options_(options),
          line_(line),
          routes_(choose_routes(recording, options)),
          from_(options.start
                    ? saturating_sum(recording.start_time(), nanoseconds_in(*options.start))
                    : 0) {
        if (options.duration)
            until_ = saturating_sum(std::max(from_, recording.start_time()),
                                    nanoseconds_in(*options.duration));
        if (options.rate) metronome_.emplace(*options.rate);
        if (routes_.empty() || from_ <= recording.end_time()) return;
        throw std::runtime_error(concat(
            "--start is past the recording's end, at ",
            decimal(static_cast<double>(recording.end_time() - recording.start_time()) / 1e9, 3),
            " s"));
    }

    std::map<Name, Played> run() {
        if (routes_.empty()) return {};
        self_ = join("floe-replay", options_.domain, false);
        std::set<Name> names;
        for (const auto& [from, route] : routes_) names.insert(route.to);
        if (options_.waits_for_subscribers && !await_subscribers(*self_, names)) return {};
        prepare();
        while (play_once() && options_.loop) {
        }
        line_.clear();
        std::map<Name, Played> played;
        for (const auto& [name, lane] : lanes_) played[name] = lane.played;
        return played;
    }

private:
    /// The way of one recorded topic.
    struct Lane {
        Outlet* outlet = nullptr;
        std::map<const Form*, Conversion> conversions;  ///< None for an event.
        Played played;

        bool takes(const Track& track) const {
            return track.name.is_event || conversions.count(track.form) != 0;
        }
        const Conversion* conversion_for(const Track& track) const {
            return track.name.is_event ? nullptr : &conversions.at(track.form);
        }
    };

    /// All that can be refused beforehand is, before anything is published.
    void prepare() {
        const floe::Snapshot snapshot = must(self_->snapshot());
        const auto warn = [this](const std::string& text) {
            line_.clear();
            complain(text);
        };
        for (const auto& [name, route] : routes_) {
            Lane& lane = lanes_[name];
            lane.outlet = &outlets_.try_emplace(route.to, *self_, route.to, options_.segment, warn)
                               .first->second;
            if (name.is_event) continue;
            plan(name, route, wanted_type(snapshot, route.to.text), warn);
        }
        for (const auto& [name, lane] : lanes_) {
            const Track& first = recording_.topics().at(name).first;
            try {
                if (lane.takes(first)) lane.outlet->open(first, lane.conversion_for(first));
            } catch (const std::exception& error) {
                throw std::runtime_error(
                    concat("cannot replay ", quote(floe::printable(name.text.substr(0, 80))), ": ",
                           error.what(), ", or use --rename or --exclude"));
            }
        }
    }

    /// A topic that was recorded with several types is refused only if none of them will do.
    void plan(const Name& name, const Route& route, const std::optional<floe::SampleType>& wanted,
              const Outlet::Warn& warn) {
        auto& conversions = lanes_.at(name).conversions;
        const auto& forms = recording_.topics().at(name).forms;
        std::optional<std::string> refusal;
        for (const Form* form : forms) {
            try {
                conversions.try_emplace(form, *form, name.text, route, wanted);
            } catch (const std::runtime_error& error) {
                refusal = error.what();
            }
            if (form->schema && form->schema->data.size() > floe::Encoding::max_schema_size)
                warn(concat("warning: the schema of ", quote(name.text),
                            " has over 128 KiB, and is left out"));
        }
        if (conversions.empty()) throw std::runtime_error(refusal.value());
        if (refusal)
            warn(concat("for some of the ", forms.size(), " types that were recorded: ", *refusal));
    }

    /// False if there is no point in playing it again.
    bool play_once() {
        recording_.seek(from_);
        std::optional<uint64_t> first;
        uint64_t last = 0;
        uint64_t count = 0;
        for (auto entry = recording_.next(); entry && (!until_ || entry->log_time < *until_);
             entry = recording_.next()) {
            if (stop_requested()) return false;
            const auto lane = lanes_.find(entry->track->name);
            if (lane == lanes_.end()) continue;
            if (!lane->second.takes(*entry->track)) {
                ++lane->second.played.unconvertible;
                continue;
            }
            if (!first && metronome_) metronome_->restart(entry->log_time, mean_gap_);
            first = first.value_or(entry->log_time);
            last = std::max(last, entry->log_time);
            ++count;
            if (!await(entry->log_time)) return false;
            const auto outcome =
                lane->second.outlet->send(*entry, lane->second.conversion_for(*entry->track));
            if (outcome == Outlet::Outcome::stopped) return false;
            ++(outcome == Outlet::Outcome::sent ? lane->second.played.sent
                                                : lane->second.played.malformed);
            ++sent_;
        }
        constexpr uint64_t gap_with_no_rhythm = 1'000'000'000;
        mean_gap_ = count > 1 && last > *first ? (last - *first) / (count - 1) : gap_with_no_rhythm;
        return count != 0;
    }

    /// False if a stop was requested first.
    bool await(uint64_t log_time) {
        auto now = Clock::now();
        const auto due = metronome_ ? metronome_->due(log_time, now) : now;
        for (;; now = Clock::now()) {
            if (line_.is_due(now)) {
                const uint64_t start = recording_.start_time();
                line_.show(concat(
                    clock_time(static_cast<double>(log_time - std::min(log_time, start)) / 1e9),
                    " of ", clock_time(static_cast<double>(recording_.end_time() - start) / 1e9),
                    "  ", counted(sent_, "sample")));
            }
            if (now >= due) return true;
            if (!sleep_until(std::min(due, now + longest_nap))) return false;
        }
    }

    Recording& recording_;
    const ReplayOptions& options_;
    StatusLine& line_;
    std::map<Name, Route> routes_;
    uint64_t from_;
    std::optional<uint64_t> until_;
    std::optional<Metronome> metronome_;
    uint64_t mean_gap_ = 0;  ///< Which a loop leaves between its end and its start.
    uint64_t sent_ = 0;
    std::optional<floe::Participant> self_;
    std::map<Name, Outlet> outlets_;  ///< By the name that is published.
    std::map<Name, Lane> lanes_;      ///< By the name that was recorded.
};

}  // namespace

std::map<Name, Played> play(Recording& recording, const ReplayOptions& options, StatusLine& line) {
    return Player(recording, options, line).run();
}

}  // namespace tools::recording
