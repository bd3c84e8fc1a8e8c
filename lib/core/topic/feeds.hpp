#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/participant/participant_core.hpp"
#include "pool/pool_view.hpp"
#include "protocol/cursor.hpp"

namespace floe::detail {

/// What a subscriber knows of one of its links.
struct Feed {
    Cursor cursor;
    PoolView view;                        ///< Of the last sample.
    const std::byte* expected = nullptr;  ///< Where the next payload is likely to be.
    u64 fixed_size = 0;                   ///< Of every payload, or 0 for a slice.
    u32 header_size = 0;
    bool timestamps = false;
    u64 first = 0;  ///< The channel's first sequence number.
    Id publisher = 0;
    Id origin = 0;

    Placement placement;
    LinkView link;
    Channel channel;
    Segment* segment = nullptr;
    SampleType type;
    bool readable = false;  ///< Whether the fields above are about the link's present channel.
    bool closed = false;
    bool drained = false;  ///< It is closed, and has nothing left.
    bool withdrawn = false;
    std::optional<Error> problem;  ///< Why it gives nothing.
    bool reported = false;

    /// Where a chunk's payload is, or null. For prefetching.
    const std::byte* locate(ChunkRef chunk) const noexcept {
        return view.knows(chunk) ? view.payload(chunk.index()) : nullptr;
    }

    /// How many samples have been taken or counted as lost through this link, over all its
    /// channels.
    u64 accounted() const noexcept {
        return link.offered + (readable ? cursor.position() - link.start : 0);
    }
};

/// A subscriber's copy of its links, and the order in which it reads them.
class Feeds {
public:
    Feeds(ParticipantCore& participant, const std::string& topic, const SampleType* type,
          Delivery delivery);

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
    /// The only one, if it is open and nothing is to be reported.
    Feed* sole() const noexcept { return sole_; }

    /// How many of them may be read now: what a closed publisher left comes before later ones.
    std::size_t eligible() const noexcept { return turns_.size(); }
    /// The eligible one that has waited longest for its turn. There must be one.
    Feed& next_in_turn() noexcept {
        Feed& feed = *turns_[turn_];
        turn_ = turn_ + 1 < turns_.size() ? turn_ + 1 : 0;
        return feed;
    }
    /// Forgets one that is closed and has nothing left.
    void retire(Feed& feed) noexcept;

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
    bool is_open(const Feed& feed) const noexcept;
    void arrange() noexcept;

    Subscription subscription_;
    u32 changes_ = 0;
    bool problems_ = false;
    Feed* sole_ = nullptr;
    std::vector<Feed*> turns_;  ///< The eligible ones, as a ring that `turn_` goes round.
    std::size_t turn_ = 0;
    std::vector<Feed*> active_;
    std::vector<std::unique_ptr<Feed>> by_link_;
    u64 lost_ = 0;

    ParticipantCore& participant_;
    std::string topic_;
    std::optional<SampleType> type_;
    Delivery delivery_;
    std::optional<Error> heap_failure_;
};

}  // namespace floe::detail
