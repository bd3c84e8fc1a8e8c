#pragma once

#include <map>
#include <optional>

#include "host.hpp"
#include "send_window.hpp"

namespace gateway {

/// What the samples that wait in shared memory for one publisher should add up to at most.
inline constexpr std::uint64_t waiting_bytes = std::uint64_t{16} << 20;

/// The sending end of a flow: one topic, for one other host.
///
/// It has a subscriber of its own, so that floe supplies the history and applies the delivery. It
/// copies what it takes and holds no sample. When the window is full it stops taking.
class Exporter {
public:
    /// `pattern` gives it any further subscriber that it needs, and must outlive it.
    Exporter(Host& host, floe::PatternSubscriber& pattern, floe::Match match, std::uint64_t flow);

    /// For another subscriber of its topic that the pattern has brought. Its own covers that one's
    /// publishers already, unless they differ in whether they may be held back.
    void meet(floe::Match match);

    std::uint64_t flow() const { return flow_; }
    bool is_lossless() const { return lossless_; }

    /// Packs waiting samples into frames. True if it stopped only to give others a turn.
    bool collect();
    /// The next frame to send, without `host` and `run`.
    std::optional<Frame> next_frame();
    /// Takes an `ack` or a `resend`.
    void hear(const Frame& answer);
    /// Starts a new flow with the publishers' history, and then all that is unconfirmed.
    void restart(std::uint64_t flow);
    void tick();

    /// Whether the other side has confirmed everything.
    bool is_idle() const { return !replay_ && window_.is_empty() && subscriber_->unread() == 0; }
    /// Closes its subscriber if the other side has also been told that no publisher is left. Only
    /// destruction may follow then.
    bool retire();
    /// Counts all that is unconfirmed as dropped. Call it before destroying this.
    void abandon(std::string_view why);

private:
    struct Tracked {
        Source source;
        bool is_stand_in = false;
        std::optional<std::uint64_t> next;   ///< The sequence that should come next.
        std::optional<Scrubbers> scrubbers;  ///< From its first sample on.
    };

    /// The start of a flow that was restarted.
    struct Replay {
        floe::UntypedSubscriber history;
        std::deque<Load> unconfirmed;  ///< Of the last flow. They follow the history.
        /// For each publisher, the first sequence that is unconfirmed or was not taken yet.
        std::map<floe::Id, std::uint64_t> owed;
    };

    void tell_of_loss() const;
    /// Packs what the subscriber has unread, as far as there is room, and counts the rest.
    void salvage();
    void use(floe::UntypedSubscriber subscriber);
    /// The type of the topic's publishers, if it has any.
    std::optional<floe::SampleType> published_type() const;
    /// Opens a successor if the depth was chosen for another type.
    void refit();
    void note_publisher(floe::Id id, const floe::SampleType& type);
    /// Packs one sample of the replay, or ends it.
    void advance_replay();
    void review();
    void found_nothing(const floe::Error& error);
    /// The sample's publisher, or null if the sample is not to be forwarded.
    const Tracked* admit(const floe::UntypedSample& sample);
    Tracked& track(const floe::UntypedSample& sample);
    /// The topic's publishers as they are now.
    Load roster() const;
    void add_roster();
    /// The next data frame or probe.
    std::optional<Frame> next_of_window();
    void trim();
    /// `lost` is the subscriber's.
    void count_skipped(std::uint64_t lost);

    Host& host_;
    floe::PatternSubscriber& pattern_;
    std::string topic_;
    Tally& tally_;
    std::uint64_t flow_;
    bool lossless_;
    /// Whether its subscriber is only for the publishers that refuse to be held back.
    bool is_partial_;
    std::optional<floe::UntypedSubscriber> subscriber_;
    /// Replaces `subscriber_` once that has given all that came before. `admit` skips what both
    /// get.
    std::optional<floe::UntypedSubscriber> successor_;
    std::optional<floe::SampleType> fitted_type_;  ///< For which the last depth was chosen.
    std::optional<floe::Errc> last_error_;

    std::map<floe::Id, Tracked> publishers_;
    Source youngest_;  ///< Of all that it has seen.
    std::uint64_t version_ = 0;
    bool roster_due_ = true;
    std::optional<std::vector<Source>> roster_;  ///< The publishers that the other side knows of.
    /// A roster must follow the last samples of the publishers that it no longer lists.
    std::uint64_t takes_before_roster_ = 0;
    std::uint64_t history_ = 0;  ///< Of all publishers together.
    std::uint64_t largest_ = 0;  ///< In bytes.

    std::uint64_t gaps_ = 0;
    std::uint64_t skipped_ = 0;  ///< As far as `tally_` has been told.
    bool has_stand_ins_ = false;

    std::optional<Replay> replay_;
    SendWindow window_;
    bool probe_due_ = false;
    TypeTable sent_types_;
    std::deque<Frame> ready_;  ///< A frame that has left the window, after the types that it needs.
};

}  // namespace gateway
