#pragma once

#include <optional>

#include "frame.hpp"
#include "host.hpp"

namespace gateway {

/// The local publisher that stands for one remote publisher. It publishes each sequence once at
/// most. One that the topic cannot have is refused: it publishes nothing. It then counts what
/// it gets, or makes a lossless flow wait.
class StandIn {
public:
    /// The source must have its type.
    StandIn(Host& host, std::uint64_t origin, const std::string& topic, const Source& source);

    const SharedType& type() const { return source_.type; }
    bool is_open() const { return publisher_.has_value(); }

    /// Whether it was refused only for the number of publishers, its fellow stand-ins among them.
    bool is_crowded_out() const { return is_crowded_out_; }
    /// Opens it, unless it is open. Checking a type takes time, so one that was refused is tried
    /// less often.
    void retry();

    /// Call it when the view has changed: a refusal may have ended, or a subscriber come. True if
    /// it has just opened, and was refused samples that its history should hold.
    bool review();
    void set_offered(bool offered);

    /// Takes sample `index` of a checked load: its `count` bytes at `bytes`. False if that has to
    /// wait for a local subscriber, a chunk or the end of a refusal: call it again with the same
    /// arguments.
    bool take(const Load& load, std::size_t index, const std::byte* bytes, std::size_t count);
    /// Whether the last sample was refused for its type or size, which may never change.
    bool is_unfit() const { return is_unfit_; }
    /// Counts the sample that the last `take` has refused as dropped.
    void give_up(const Load& load, std::size_t index, std::size_t count);

private:
    void open();
    void note_lack_of_chunks(const floe::Error& error);
    void refuse(Drop kind, std::string why);
    void note_witnesses();
    /// Loans a chunk for a sample, or drops it. False if it has to wait.
    bool begin(const Load& load, std::uint64_t sequence, std::uint64_t size);
    bool publish(const Load& load, std::uint64_t sequence);
    std::uint64_t next() const;
    void pass(std::uint64_t sequence);

    Host& host_;
    std::uint64_t origin_;
    const std::string& topic_;
    Tally& tally_;
    Source source_;
    const floe::SampleType& type_;  ///< That of `source_`.

    Drop refusal_ = Drop::no_publisher;
    std::string reason_;
    std::uint64_t tried_version_ = 0;  ///< Of the host's view, at the last try to open it.
    Clock::time_point tried_at_;
    bool was_refused_samples_ = false;
    bool is_crowded_out_ = false;
    bool is_unfit_ = false;
    std::optional<Clock::time_point> lack_due_;  ///< When a lack of chunks is worth a line.

    std::shared_ptr<void> place_;
    std::shared_ptr<void> history_share_;
    Ledger::Claim entry_;
    std::optional<floe::UntypedPublisher> publisher_;

    floe::UntypedLoan loan_;  ///< The sample that is arriving in pieces, or waits to be published.
    std::uint64_t loan_sequence_ = 0;
    std::uint64_t filled_ = 0;
    std::optional<std::uint64_t> dropped_sequence_;  ///< Its remaining pieces are no repeats.
};

}  // namespace gateway
