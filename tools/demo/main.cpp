// The demo's story: frames flow, a consumer is killed, its chunks come back, frames flow on,
// and a second of them is recorded and replayed.

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

#include "child.hpp"
#include "domain.hpp"
#include "inspection.hpp"
#include "interrupt.hpp"
#include "meter.hpp"
#include "roles.hpp"
#include "scratch.hpp"
#include "tool.hpp"

namespace demo {
namespace {

using namespace std::chrono_literals;

/// Asks until `holds()` is true. The limit is generous, because a slow machine is not a failure.
template <class Condition>
void wait_until(const std::string& what, Condition holds) {
    const auto deadline = Clock::now() + 20s;
    while (!holds()) {
        throw_if_interrupted();
        if (Clock::now() > deadline) throw std::runtime_error("gave up waiting until " + what);
        std::this_thread::sleep_for(5ms);
    }
}

/// The first report from `child` for which `wanted` is true.
template <class Wanted>
Report wait_for_report(Child& child, const std::string& what, Wanted wanted) {
    Report found{};
    wait_until(what, [&] {
        for (const Report& report : child.reports()) {
            found = report;
            if (wanted(report)) return true;
        }
        return false;
    });
    return found;
}

Child start_camera(const Domain& domain, const std::string& name) {
    return {name, [&](const Parent& parent) { run_camera(domain.join(name), parent); }};
}

Child start_consumer(const Domain& domain, const std::string& name, std::size_t holds) {
    return {name, [&](const Parent& parent) { run_consumer(domain.join(name), parent, holds); }};
}

class Story {
public:
    void tell() {
        introduce();
        watch_frames(5);
        const std::uint64_t used_before = show_held_chunks();
        kill_tracker();
        show_returned_chunks(used_before);
        watch_frames(4);
        record_and_replay();
        finish();
    }

private:
    void introduce() {
        std::printf("floe demo in domain %s: three processes, no broker, no copy.\n\n",
                    domain_.name().c_str());
        std::printf("  camera    pid %-7d  draws %zux%zu RGB frames (%.1f MB) in shared memory\n",
                    camera_.pid(), Frame::width, Frame::height, sizeof(Frame) / 1e6);
        std::printf("  detector  pid %-7d  checks each frame in place and lets it go\n",
                    detector_.pid());
        std::printf("  tracker   pid %-7d  does so too, but holds the last %zu frames\n\n",
                    tracker_.pid(), tracker_holds);
        wait_for_report(camera_, "both consumers subscribe",
                        [](const Report& report) { return report.subscribers == 2; });
        wait_for_report(tracker_, "the tracker holds its frames",
                        [](const Report& report) { return report.held == tracker_holds; });
    }

    void watch_frames(int lines) {
        std::printf("%7s  %10s  %10s %9s  %10s %9s\n", "time", "camera", "detector", "latency",
                    "tracker", "latency");
        for (int line = 0; line < lines; ++line) {
            const auto due = Clock::now() + 500ms;
            wait_until("the next line is due", [&] { return Clock::now() >= due; });
            const auto detected = detector_.reports();
            const auto recorded = tracker_.reports();
            std::printf("%5.1f s  %10s  %10s %9s  %10s %9s\n",
                        std::chrono::duration<double>(Clock::now() - start_).count(),
                        frame_rate(camera_.reports()).c_str(), frame_rate(detected).c_str(),
                        latency(detected).c_str(),
                        tracker_.running() ? frame_rate(recorded).c_str() : "killed",
                        latency(recorded).c_str());
        }
    }

    std::uint64_t show_held_chunks() {
        Inspection seen;
        wait_until("shm-inspect shows the tracker's chunks in use", [&] {
            seen = inspect(domain_.name());
            return seen.participants.count(tracker_.name()) != 0 &&
                   seen.used_chunks >= tracker_holds;
        });
        show_inspection(domain_.name());
        return seen.used_chunks;
    }

    void kill_tracker() {
        std::printf("$ kill -KILL %d    # the tracker, with %zu frames in hand\n", tracker_.pid(),
                    tracker_holds);
        const auto killed = Clock::now();
        tracker_.kill();
        const Report noticed = wait_for_report(
            camera_, "the camera loses a subscriber",
            [&](const Report& report) { return report.when > killed && report.subscribers == 1; });
        std::printf("  %.0f ms later the camera had one subscriber. Nobody told it.\n",
                    std::chrono::duration<double, std::milli>(noticed.when - killed).count());
    }

    void show_returned_chunks(std::uint64_t used_before) {
        Inspection seen;
        wait_until("shm-inspect shows that the tracker's chunks came back", [&] {
            seen = inspect(domain_.name());
            return seen.participants.count(tracker_.name()) == 0 &&
                   seen.used_chunks <= survivors_reach;
        });
        show_inspection(domain_.name());
        std::printf("The tracker's chunks came back: shm-inspect --json counted %" PRIu64
                    " in use, now %" PRIu64 ".\n\n",
                    used_before, seen.used_chunks);
    }

    static void stop(Child& child) {
        if (!child.stop()) throw std::runtime_error("the " + child.name() + " failed");
    }

    void record_and_replay() {
        const Scratch scratch("drive.mcap");
        floe_record.show("-d " + domain_.name() + " -o drive.mcap -c lz4 --duration 1");
        stop(camera_);
        std::printf("\nThe camera has stopped. The detector goes on unchanged.\n");
        floe_replay.show("-d " + domain_.name() + " drive.mcap");
        std::size_t frames = 0;
        wait_until("the detector gets a replayed frame", [&] {
            for (const Report& report : detector_.reports()) {
                if (report.is_replayed) ++frames;
            }
            return frames != 0;
        });
        std::printf("\nThe detector has checked %zu replayed frames.\n", frames);
    }

    void finish() {
        stop(detector_);
        if (domain_.exists()) throw std::runtime_error("the domain outlived its last participant");
        std::printf("No frame was damaged. The last one out removed the domain.\n");
    }

    const Clock::time_point start_ = Clock::now();
    const Domain domain_;  // Before the children, so that it is destroyed after them.
    Child camera_ = start_camera(domain_, "camera");
    Child detector_ = start_consumer(domain_, "detector", 0);
    Child tracker_ = start_consumer(domain_, "tracker", tracker_holds);
};

}  // namespace
}  // namespace demo

int main(int argc, char** /*argv*/) {
    if (argc > 1) {
        std::fprintf(stderr, "Usage: floe-demo\nIt takes no arguments, and ends by itself.\n");
        return 2;
    }
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    demo::catch_interrupts();
    try {
        demo::Story().tell();
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        // Ctrl-C ends the children too, so whatever failed after it is not news.
        if (demo::interrupt() == 0) std::fprintf(stderr, "floe-demo: %s\n", error.what());
    }
    if (const int signal = demo::interrupt()) {
        // All is cleared up. Dying of the signal lets a calling script stop as well.
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
    return EXIT_FAILURE;
}
