#include "record/recorder.hpp"

#include "join.hpp"
#include "program.hpp"
#include "record/disk.hpp"
#include "record/ring.hpp"
#include "record/sources.hpp"
#include "status_line.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::recording {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> has_incident{false};

class Recorder {
public:
    Recorder(const RecordOptions& options, floe::Participant self)
        : options_(options),
          self_(std::move(self)),
          budget_(options.buffer),
          packer_(options, budget_, [this](SharedBatch batch) { deliver(std::move(batch)); }),
          sources_(self_, options,
                   {[this](Source& source) { store(source); },
                    [this](const Name& name, std::uint64_t count) { count_missed(name, count); },
                    [this](std::uint64_t count) {
                        missed_publishers_ += count;
                        packer_.count_missed_publishers(count);
                    },
                    [this](const std::string& text) { say("warning: " + text); }}),
          triggers_(subscribe_to_triggers()),
          disk_(options, self_.domain()) {
        // The rest is for the samples that come while an incident is written.
        if (options.ring)
            ring_.emplace(*options.ring,
                          options.buffer - options.largest_sample() - options.buffer / 16);
    }

    Outcome run() {
        say(ring_ ? concat("keeping the last ", in_seconds(*options_.ring), " s of domain ",
                           self_.domain())
                  : concat("recording domain ", self_.domain(), " to ",
                           quote(disk_.progress().paths[0])));
        std::optional<std::string> failure;
        try {
            take_until_the_end();
        } catch (const std::exception& error) {
            failure = error.what();  // What has been gathered is still worth its file.
        }
        line_.clear();
        disk_.finish();
        const Disk::Progress progress = disk_.progress();
        return {std::move(tallies_),
                missed_publishers_,
                progress.paths,
                progress.bytes,
                in_seconds(Clock::now() - start_),
                failure ? failure : progress.failure};
    }

private:
    void take_until_the_end() {
        const auto end = options_.duration ? start_ + *options_.duration : Clock::time_point::max();
        for (auto now = Clock::now(); !stop_requested() && now < end && !has_disk_failed_;
             now = Clock::now()) {
            sources_.wait(std::min({end, packer_.due(), next_look_}));
            sources_.turn();
            if (now >= packer_.due()) packer_.seal(log_time(sources_.horizon()));
            if (now >= next_look_) look_around(now);
        }
        if (!has_disk_failed_) {
            catch_up();
            if (ring_ && is_incident()) write_incident();
        }
    }

    std::vector<floe::EventSubscriber> subscribe_to_triggers() const {
        std::vector<floe::EventSubscriber> triggers;
        triggers.reserve(options_.triggers.size());
        for (const std::string& name : options_.triggers)
            triggers.push_back(must(self_.event_subscriber(name)));
        return triggers;
    }

    void say(const std::string& text) {
        line_.clear();
        complain(text);
    }

    /// By the system's clock as it was at the start, so that a step of that cannot reorder
    /// anything.
    std::uint64_t wall_time(Clock::time_point time) const {
        const std::chrono::nanoseconds since_epoch =
            wall_start_.time_since_epoch() + (time - start_);
        return static_cast<std::uint64_t>(std::max<std::int64_t>(since_epoch.count(), 0));
    }

    std::uint64_t log_time(Clock::time_point time) {
        return last_log_time_ = std::max(last_log_time_, wall_time(time));
    }

    void count_missed(const Name& name, std::uint64_t count) {
        tallies_[name].missed += count;
        total_.missed += count;
        packer_.count_missed(name, count);
    }

    void store(Source& source) {
        const Packer::Stream* stream = has_room_for(source) ? stream_of(source) : nullptr;
        if (stream == nullptr) return count_missed(source.name, 1);
        const std::uint64_t logged = log_time(std::max(source.next_time, sources_.horizon()));
        packer_.add(*stream, source.next, logged,
                    source.next.timestamp() ? wall_time(source.next_time) : logged);
        if (source.tally == nullptr) source.tally = &tallies_[source.name];
        ++source.tally->recorded;
        ++total_.recorded;
    }

    /// For a lossless source it waits for that.
    bool has_room_for(Source& source) {
        const std::uint64_t size = source.next.size() + source.next.header_size();
        if (size > options_.largest_sample()) {
            if (!std::exchange(source.was_too_large, true)) {
                say(concat("warning: a sample of ", quote(source.name.text), " has ",
                           rounded_size(size),
                           ", and is missed; raise --buffer to four times that"));
            }
            return false;
        }
        if (!source.is_lossless) return budget_.has_room(size);
        // Running far ahead of the disk would gain nothing, and a kill would lose it all.
        while (!budget_.has_room(size) || (is_ahead_ && (is_ahead_ = disk_.lag() > 250ms))) {
            if (disk_.progress().is_idle) break;
            budget_.await_release();
        }
        return true;
    }

    /// Null if the sample's type is faulty.
    const Packer::Stream* stream_of(Source& source) {
        // Nothing says when a publisher's last sample has come. One that is forgotten too early
        // only gets a second channel.
        const std::size_t most_streams = 2 * std::size_t{limits_.publishers_per_topic};
        const floe::Id publisher = source.next.publisher();
        const auto known = source.streams.find(publisher);
        if (known != source.streams.end() && packer_.is_current(known->second))
            return &known->second;
        if (source.streams.size() >= most_streams) source.streams.clear();
        try {
            Packer::Stream stream =
                packer_.open_stream(source.match, publisher, source.origins.at(publisher));
            return &(source.streams[publisher] = std::move(stream));
        } catch (const std::runtime_error& error) {
            if (source.told.insert(floe::Errc::corrupted).second)
                say(concat("warning: ", error.what()));
            return nullptr;
        }
    }

    void deliver(SharedBatch batch) {
        if (ring_) return ring_->add(std::move(batch));
        disk_.write(std::move(batch));
        is_ahead_ = true;
    }

    /// Brings all that was published until now into a batch.
    void catch_up() {
        for (const auto now = Clock::now(); sources_.horizon() <= now && Clock::now() < now + 5s;)
            sources_.turn();
        sources_.count_losses();
        packer_.seal(log_time(sources_.horizon()));
    }

    bool is_incident() {
        for (floe::EventSubscriber& trigger : triggers_) {
            for (auto left = floe::max_depth; left != 0 && trigger.take(); --left)
                report_incident();
        }
        return has_incident.exchange(false);
    }

    void write_incident() {
        catch_up();
        const auto& batches = ring_->as_of(log_time(sources_.horizon()));
        if (batches.empty()) disk_.write(budget_.admit({}));
        for (const SharedBatch& batch : batches) disk_.write(batch);
        disk_.end_file();
    }

    void look_around(Clock::time_point now) {
        next_look_ = now + 50ms;
        const Disk::Progress progress = disk_.progress();
        has_disk_failed_ = progress.failure.has_value();
        if (now >= next_tidying_) {
            next_tidying_ = now + 500ms;
            sources_.tidy();
        }
        if (ring_) follow_ring(progress);
        if (!line_.is_due(now)) return;
        line_.show(concat(clock_time(in_seconds(now - start_)), "  ",
                          counted(tallies_.size(), "topic"), "  ",
                          counted(total_.recorded, "sample"), "  ",
                          rounded_size(ring_ ? ring_->bytes() : progress.bytes),
                          ring_ ? " kept  " : "  ", total_.missed, " missed"));
    }

    void follow_ring(const Disk::Progress& progress) {
        if (std::exchange(incidents_told_, progress.ended) != progress.ended)
            say("wrote " + quote(progress.paths.back()));
        if (ring_->was_cut_short() && !std::exchange(has_told_of_ring_, true)) {
            say(concat("warning: ", rounded_size(options_.buffer), " hold less than ",
                       in_seconds(*options_.ring), " s; raise --buffer"));
        }
        // Incidents that come while one is being written make one more file together.
        if (progress.is_idle && is_incident()) write_incident();
    }

    const RecordOptions& options_;
    floe::Participant self_;
    const floe::Limits limits_ = self_.config().limits;
    const Clock::time_point start_ = Clock::now();
    const std::chrono::system_clock::time_point wall_start_ = std::chrono::system_clock::now();
    StatusLine line_;
    Budget budget_;
    std::optional<Ring> ring_;
    Packer packer_;
    Sources sources_;
    std::vector<floe::EventSubscriber> triggers_;
    Disk disk_;  ///< After the subscribers, so that once the file exists, nothing is missed.

    std::map<Name, Tally> tallies_;
    Tally total_;
    std::uint64_t missed_publishers_ = 0;
    std::uint64_t last_log_time_ = 0;
    Clock::time_point next_look_;
    Clock::time_point next_tidying_;
    std::size_t incidents_told_ = 0;
    bool has_told_of_ring_ = false;
    bool is_ahead_ = false;  ///< Whether the disk may lag, which is asked once for each batch.
    bool has_disk_failed_ = false;
};

}  // namespace

Outcome record(const RecordOptions& options) {
    check_output(options);
    auto self = join("floe-record", options.domain, options.wait);
    return self ? Recorder(options, std::move(*self)).run() : Outcome();
}

void report_incident() {
    has_incident.store(true);
}

}  // namespace tools::recording
