#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include <floe/participant.hpp>

#include "record/packer.hpp"

namespace tools::recording {

/// One subscriber of the recorder's.
struct Source {
    explicit Source(floe::Match found)
        : match(std::move(found)), name{match.topic, match.is_event} {}

    floe::Match match;
    Name name;
    bool is_lossless = match.subscriber.delivery().lossless;
    floe::UntypedSample next;     ///< Taken, and waiting for its turn.
    Clock::time_point next_time;  ///< When that was published, as far as is known.
    /// Of recent publishers, always with that of `next`, which may be gone before its turn.
    std::unordered_map<floe::Id, Packer::Origin> origins;

    // For whoever stores its samples.
    std::unordered_map<floe::Id, Packer::Stream> streams;
    Tally* tally = nullptr;
    bool was_too_large = false;

    // For `Sources`.
    std::size_t wait_set = 0;
    std::uint64_t lost = 0;  ///< As far as it has been counted.
    std::set<floe::Errc> told;
    bool was_idle = false;
    floe::Id newest_publisher = 0;
    std::uint32_t depth = 0;  ///< What that one's queue is taken to have.
    /// The samples, and their bytes, since the rate was last judged.
    std::uint32_t gauged = 0;
    std::uint64_t gauged_bytes = 0;
    Clock::time_point gauged_since;
};

/// The subscribers of all recorded topics. It gives their samples in the order of their publishing.
class Sources {
public:
    struct Listener {
        /// Gets a source whose `next` is due.
        std::function<void(Source&)> store;
        std::function<void(const Name&, std::uint64_t)> count_missed;
        /// Gets a number of publishers that had no subscriber when they started.
        std::function<void(std::uint64_t)> count_unmatched;
        std::function<void(const std::string&)> warn;
    };

    Sources(const floe::Participant& self, const RecordOptions& options, Listener listener);

    /// Sleeps until there may be a sample, but not past the deadline.
    void wait(Clock::time_point deadline);
    /// Passes on what was published until now, or if that is very much, the first part of it.
    void turn();
    /// No sample from before this time is still waiting.
    Clock::time_point horizon() const { return horizon_; }

    /// Counts what was missed.
    void count_losses();
    /// The same once a second or so. It also closes the subscribers that have nothing left to do.
    void tidy();

private:
    void accept_new();
    void fetch(Source& source, Clock::time_point now);
    void gauge(Source& source);
    void count_lost(Source& source, std::uint64_t lost);
    void count_unheard();
    void retire_idle(bool at_once);

    const floe::Participant& self_;
    const RecordOptions& options_;
    Listener listener_;
    Clock::time_point horizon_ = Clock::now();
    floe::PatternSubscriber pattern_;
    /// Each holds `floe::max_sources`, and comes with how many it has.
    std::vector<std::pair<floe::WaitSet, std::uint32_t>> wait_sets_;
    std::map<floe::Id, Source> sources_;  ///< By their subscriber's id, which is also their tag.
    std::vector<Source*> waiting_;  ///< Those with a `next`, as a heap with the earliest first.
    std::size_t new_sources_ = 0;   ///< Since the idle ones were last retired.
    bool is_streaming_ = false;     ///< Whether the last turn was short, and held nobody back.

    /// Whether some publisher may have no subscriber of the recorder's, or be refused by it.
    bool may_lack_subscribers_ = false;
    bool may_be_refused_ = false;
    bool has_told_of_room_ = false;
    std::uint64_t unmatched_ = 0;                ///< As far as it has been counted.
    std::map<floe::Id, std::uint64_t> unheard_;  ///< How much each of those had published.
};

}  // namespace tools::recording
