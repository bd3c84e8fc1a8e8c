#pragma once

#include <deque>
#include <optional>

#include <floe/untyped.hpp>

#include "frame.hpp"
#include "scrubber.hpp"

namespace gateway {

/// For the samples of one type.
struct Scrubbers {
    explicit Scrubbers(const floe::SampleType& type)
        : header(type.header, false), payload(type.payload, type.slice) {}

    Scrubber header;
    Scrubber payload;
};

/// The numbered frames of one flow, from when they are packed until the receiver confirms them.
class SendWindow {
public:
    bool is_empty() const { return loads_.empty(); }
    /// Whether nothing more should be added.
    bool is_full() const { return backlog_ >= window; }
    /// How many samples are unconfirmed.
    std::uint64_t samples() const;

    /// Copies of all unconfirmed frames, oldest first.
    std::deque<Load> unconfirmed() const;

    void add(Load load);
    /// Copies a sample's content into the last frame if it can, else into as many new ones as it
    /// needs.
    void pack(const floe::UntypedSample& sample, const Source& source, const Scrubbers& scrubbers,
              bool lossless);

    // These leave `host`, `run`, `topic` and `flow` to the caller.
    std::optional<Frame> next_frame();
    Frame probe() const;

    /// Takes an `ack`, and returns how many more samples are confirmed.
    std::uint64_t confirm(std::uint64_t number);
    /// Takes a `resend`. False if that is of an earlier round.
    bool go_back(std::uint64_t round);

private:
    /// Frames from `base_` on. base_ <= done_ <= next_ <= sealed_, and only those from `sealed_` on
    /// may still change.
    std::deque<std::shared_ptr<Load>> loads_;
    std::uint64_t base_ = 0;
    std::uint64_t done_ = 0;
    std::uint64_t next_ = 0;
    std::uint64_t sealed_ = 0;
    std::uint64_t round_ = 0;
    std::size_t backlog_ = 0;    ///< The cost of the frames from `done_` on.
    std::size_t under_way_ = 0;  ///< The cost of those from `done_` to `next_`.
};

}  // namespace gateway
