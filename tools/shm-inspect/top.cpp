#include <algorithm>
#include <utility>

#include "colour.hpp"
#include "commands.hpp"
#include "json.hpp"
#include "lookup.hpp"
#include "program.hpp"
#include "screen.hpp"
#include "stop.hpp"
#include "top_view.hpp"
#include "traffic.hpp"
#include "typeset.hpp"

namespace tools::shm_inspect {
namespace {

/// A domain's latest snapshot, and its traffic since the one before.
class Watch {
public:
    Watch(const std::string& domain, std::string pattern)
        : domain_(domain), pattern_(std::move(pattern)), monitor_(domain), snapshot_(look()) {}

    const floe::Result<floe::Snapshot>& snapshot() const { return snapshot_; }
    const std::vector<Traffic>& traffic() const { return traffic_; }

    void refresh() {
        const auto earlier = std::exchange(snapshot_, look());
        const auto then = std::exchange(taken_, Clock::now());
        if (!snapshot_) return;
        traffic_ =
            traffic_between(earlier ? *earlier : *snapshot_, *snapshot_, in_seconds(taken_ - then));
    }

private:
    floe::Result<floe::Snapshot> look() {
        auto snapshot = monitor_.snapshot();
        if (!snapshot) return snapshot;
        keep_matching(*snapshot, pattern_);
        // While it stayed mapped here, `clean` would spare a dead domain.
        if (!has_live_member(*snapshot)) monitor_ = floe::Monitor(domain_);
        return snapshot;
    }

    std::string domain_;
    std::string pattern_;
    floe::Monitor monitor_;
    floe::Result<floe::Snapshot> snapshot_;
    Clock::time_point taken_ = Clock::now();
    std::vector<Traffic> traffic_;
};

std::string frame_of(const Watch& watch, const std::optional<ScreenSize>& limit) {
    if (!watch.snapshot()) return paragraph("Waiting: ", watch.snapshot().error().message());
    return render_top(*watch.snapshot(), watch.traffic(), limit);
}

void fill_screen(Watch& watch, const Pace& pace) {
    Screen screen;
    // The first frame comes early, so that the screen is not blank for a whole interval.
    auto next = Clock::now() + from_seconds(std::min(pace.interval, 0.25));
    for (bool measured = false;;) {
        const Screen::Wake wake = screen.wait(next);
        if (wake == Screen::Wake::quit) return;
        if (wake == Screen::Wake::deadline) {
            watch.refresh();
            measured = true;
            next = Clock::now() + from_seconds(pace.interval);
        }
        if (measured) screen.draw(frame_of(watch, screen.size()));
    }
}

void print_frames(Watch& watch, const Pace& pace, bool json) {
    for (std::uint64_t shown = 0; pace.count == 0 || shown < pace.count; ++shown) {
        if (!sleep_until(Clock::now() + from_seconds(pace.interval))) return;
        watch.refresh();
        if (!json) {
            emit((shown == 0 ? "" : "\n") + frame_of(watch, std::nullopt));
        } else if (watch.snapshot()) {
            emit(to_json_line(*watch.snapshot(), watch.traffic()));
        } else {
            complain(watch.snapshot().error().message());
        }
    }
}

}  // namespace

Status run_top(const Options& options, const std::string& pattern, const Pace& pace) {
    catch_stop_signals();
    Watch watch(options.domain, pattern);
    if (!watch.snapshot()) return fail(watch.snapshot().error());
    if (on_terminal() && !options.json && pace.count == 0) {
        fill_screen(watch, pace);
    } else {
        print_frames(watch, pace, options.json);
    }
    return Status::fine;
}

}  // namespace tools::shm_inspect
