#pragma once

#include <functional>

#include <floe/pattern.hpp>

#include "record/budget.hpp"
#include "record/options.hpp"

namespace tools::recording {

/// What has become of the samples of one topic.
struct Tally {
    std::uint64_t recorded = 0;
    std::uint64_t missed = 0;
};

/// Turns samples into messages, and those into batches.
class Packer {
public:
    /// The channels of one publisher.
    struct Stream {
        std::shared_ptr<const Storage> storage;
        std::shared_ptr<const mcap::Channel> payloads;
        std::shared_ptr<const mcap::Channel> headers;  ///< Null if it has none.
        std::uint64_t era = 0;                         ///< In which its ids were given.
    };

    Packer(const RecordOptions& options, Budget& budget, std::function<void(SharedBatch)> deliver);

    /// Whether it has channels that can still be used.
    bool is_current(const Stream& stream) const { return stream.era == era_; }
    /// What a subscriber says of a sample's publisher, and only until its next call.
    struct Origin {
        floe::SampleType type;
        floe::Sender sender;
    };

    /// Throws if the type is faulty.
    Stream open_stream(const floe::Match& match, floe::Id publisher, const Origin& origin);

    /// Log times must not fall.
    void add(const Stream& stream, const floe::UntypedSample& sample, std::uint64_t log_time,
             std::uint64_t publish_time);
    void count_missed(const Name& name, std::uint64_t count);
    void count_missed_publishers(std::uint64_t count);

    /// When the batch is to be sealed, however little it holds.
    Clock::time_point due() const { return due_; }
    /// Delivers the batch, unless it is empty. `now` is a log time.
    void seal(std::uint64_t now);

private:
    void start_clock();

    Budget& budget_;
    std::function<void(SharedBatch)> deliver_;
    std::size_t largest_batch_;
    Clock::duration longest_batch_;
    mcap::ChunkBuilder builder_;
    std::map<Name, std::uint64_t> missed_;
    std::uint64_t missed_publishers_ = 0;
    std::size_t definitions_size_ = 0;  ///< Of the channels that are new in this batch.
    std::uint64_t last_time_ = 0;
    Clock::time_point due_ = Clock::time_point::max();
    /// Rises when the ids of channels have run out, and start again.
    std::uint64_t era_ = 1;
    std::size_t next_id_ = 1;
};

}  // namespace tools::recording
