#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/participant/participant_core.hpp"
#include "core/topic/tap.hpp"
#include "pool/pool_view.hpp"
#include "protocol/order.hpp"

namespace floe::detail {

/// What a subscriber knows of one of its links.
struct Feed {
    Cursor cursor;
    u64 fixed_size = 0;    ///< Of every payload, or 0 if they differ.
    u32 header_size = 0;   ///< Of the user header.
    u32 small_offset = 0;  ///< From a small sample's user header to its payload.
    u64 first = 0;         ///< The channel's first sequence number.
    Id publisher = 0;
    Id origin = 0;
    u64 time_mask = 0;  ///< 0 if its samples have times only because somebody else asks for them.
    PoolView view;      ///< Of the last chunk.

    u64 least_size = 0;  ///< Of a payload with parts.
    Placement placement;
    LinkView link;
    Channel channel;
    Segment* segment = nullptr;
    SampleType type;
    bool readable = false;  ///< Whether the fields above are about the link's present channel.
    bool closed = false;
    bool drained = false;  ///< It is closed, and has nothing left.
    bool withdrawn = false;
    bool replays = false;
    std::optional<Error> problem;  ///< Why it gives nothing.
    bool reported = false;

    bool is_deferred() const noexcept { return awaits_offer(channel, link.deferred); }

    u64 size_of(Content content) const noexcept {
        return fixed_size != 0 ? fixed_size : std::max<u64>(content.size(), least_size);
    }

    /// How many samples have been taken or counted as lost through this link, over all its
    /// channels.
    u64 accounted() const noexcept {
        return link.offered + (readable ? cursor.position() - link.start : 0);
    }
};

/// A subscriber's copy of its links.
class Feeds {
public:
    Feeds(ParticipantCore& participant, const SubscriptionRequest& request, Merge::Rule rule);

    void attach(const Subscription& subscription) noexcept;

    /// Catches up with the registry. It costs one load unless something has changed.
    void update() noexcept {
        if (is_outdated()) reread();
    }
    bool is_outdated() const noexcept {
        return subscription_->changes.load(acquire) != changes_;  // Pairs with `notify`.
    }
    u32 changes_seen() const noexcept { return changes_; }
    void reread() noexcept;

    /// Those that may have samples, oldest publisher first.
    const std::vector<Feed*>& active() const noexcept { return active_; }
    /// The only one, if it is open and there is nothing to report, trace or replay.
    Feed* sole() const noexcept { return sole_; }
    Tap& tap() noexcept { return tap_; }

    Delivery delivery() const noexcept { return {delivery_.lossless, depth_}; }
    /// Once each open channel has been given a ring for that depth.
    void deepen(u32 depth) noexcept;

    /// Finds the feed whose sample is the next to take, or null if none has any. False if that is
    /// not certain yet: then call it again, with `is_first_look` false.
    bool find_next(bool is_first_look, Feed*& next) noexcept;
    /// For a feed whose cursor is stale. False if that does not help, since its ring is corrupted.
    bool catch_up(Feed& feed) noexcept;

    /// Asks each publisher to wake the subscriber at its next publish.
    void arm() noexcept;

    bool has_problems() const noexcept { return problems_; }
    /// Why some publisher gives nothing, if that has not been reported yet.
    const Error* new_problem() noexcept;
    /// The same once all have been, for as long as that publisher is open.
    const Error* lasting_problem() noexcept;
    /// The `channel_bit`s of the channels that have samples for it and cannot be read.
    u64 unreadable() const noexcept;

    void count_lost(u64 samples) noexcept {
        if (samples != 0) subscription_->lost.store(lost_ += samples, relaxed);
    }
    u64 lost() const noexcept { return lost_; }

private:
    void adopt(Feed& feed, Link& link, const LinkView& view);
    void describe(Feed& feed);
    bool start(Feed& feed, Link& link, u64& skipped);
    Cursor::Recovery recover(Feed& feed) noexcept;
    bool is_open(const Feed& feed) const noexcept;
    void forget_drained() noexcept;
    void pass_outdated() noexcept;

    Subscription subscription_;
    u32 changes_ = 0;
    bool problems_ = false;
    bool skips_old_ = false;
    Feed* sole_ = nullptr;
    Merge merge_;
    std::vector<Feed*> active_;
    std::vector<std::unique_ptr<Feed>> by_link_;
    u64 lost_ = 0;

    ParticipantCore& participant_;
    std::string topic_;
    std::optional<SampleType> type_;
    Delivery delivery_;  ///< As it was made, which any channel's ring is enough for.
    u32 depth_;
    bool wants_timestamps_;
    Tap tap_;
    std::optional<Error> heap_failure_;
};

}  // namespace floe::detail
