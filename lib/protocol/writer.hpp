#pragma once

#include <cstring>
#include <optional>

#include "protocol/ring.hpp"
#include "protocol/wakeups.hpp"
#include "protocol/window.hpp"

namespace floe::detail {

/// The publisher's end of a channel. To publish: make sure that it `has_room`, `draw_ticket`,
/// `commit` one sample or several, and `wake`.
class Writer {
public:
    /// None unless the channel has a topic, and a ring whose slots hold `capacity` bytes.
    static std::optional<Writer> open(const Tables& tables, const Channel& channel,
                                      u32 capacity) noexcept;

    const Channel& channel() const noexcept { return channel_; }
    u64 head() const noexcept { return head_; }
    Stamp loan_stamp() const noexcept { return loan_stamp_; }

    /// Whether the last `refresh` leaves room for one more sample. If not, a new one may.
    bool has_room() const noexcept {
        return is_below_limit() && channel_->changes.load(relaxed) == changes_;
    }
    bool is_below_limit() const noexcept { return head_ < limit_; }
    /// How many commits may share one `wake`. A subscriber that is linked meanwhile finds them all
    /// in this ring, along with the history.
    u64 room() const noexcept { return std::min<u64>(excess(limit_, head_), longest_batch_); }
    /// Whether the last `refresh` found a lossless subscriber.
    bool is_streaming() const noexcept { return is_streaming_; }

    /// Whether it, or as of the last `refresh` a subscriber or a tracer, wants timestamps.
    bool is_timed() const noexcept { return is_timed_; }

    /// Reads every subscriber's cursor. Only pins reach the samples below the survey's `needed`.
    Survey refresh() noexcept;

    /// Puts the next commits after all that the topic's other channels have published.
    void draw_ticket() noexcept {
        if (!is_alone_) ticket_ = next_ticket();
    }

    /// In a channel that `replays`, before each commit.
    void set_original_time(u64 value) noexcept {
        begin();
        ring_.original_time(offset_).store(value, relaxed);
    }

    /// Publishes the chunk that `content` names, and whose stamp is that of the sample at the head.
    [[gnu::always_inline]] void commit(Content content, u64 time) noexcept {
        finish(begin(), content, time);
    }

    /// Publishes a small sample: `bytes` bytes of `words`, which end with a payload of `size`.
    [[gnu::always_inline]] void commit(const std::byte* words, u64 bytes, u64 size,
                                       u64 time) noexcept {
        RingSlot& slot = begin();
        // Backwards, so that the cache line which subscribers poll is written last, and in one go.
#pragma GCC unroll 4
        for (u64 at = align_up(bytes, sizeof(u64)) / sizeof(u64); at-- != 0;) {
            u64 word = 0;
            std::memcpy(&word, words + at * sizeof word, sizeof word);
            slot.words()[at].store(word, relaxed);
        }
        finish(slot, Content(ChunkRef(), size), time);
    }

    /// After commits: wakes the subscribers that asked for it.
    [[gnu::always_inline]] void wake() noexcept {
        // A subscriber whose bit this misses will see the sample before it sleeps.
        fence(Fence::publish);
        fenced_head_ = head_;
        if (channel_->armed.load(relaxed) != 0) wake_armed();
    }

private:
    Writer(const Tables& tables, const Channel& channel, const Ring& ring,
           TopicRecord& topic) noexcept;

    [[gnu::always_inline]] RingSlot& begin() noexcept {
        fence(Fence::overwrite);  // Pairs with `Cursor::read`.
        return ring_.at(offset_);
    }

    [[gnu::always_inline]] void finish(RingSlot& slot, Content content, u64 time) noexcept {
        const u64 sequence = head_++;
        offset_ = ring_.after(offset_);
        slot.ticket.store(ticket_, relaxed);
        slot.time.store(time, relaxed);
        slot.content.store(content.bits(), relaxed);
        // This is the commit. If the publisher dies after it, clean-up advances the head.
        slot.sequence.store(sequence, release);
        channel_->head.store(sequence + 1, release);  // Both pair with subscribers and surveys.
    }

    /// Whoever sees a ticket also sees each sample that was committed before any lower one was
    /// drawn, since the draws acquire and release one after another.
    u64 next_ticket() noexcept {
        return topic_->tickets.fetch_add(1, acq_rel) + 1;
    }

    void use(const Ring& ring) noexcept;
    [[gnu::cold]] void adapt() noexcept;
    [[gnu::noinline]] void wake_armed() const noexcept;

    const Tables* tables_;
    Channel channel_;
    Ring ring_;
    u32 offset_ = 0;  ///< Of the head's slot.
    u32 changes_;     ///< The channel's, as of the last `adapt`.
    u64 head_;
    u64 fenced_head_;
    u64 limit_;  ///< The first sequence number that a lossless subscriber has no room for.
    u64 ticket_ = 0;
    bool is_alone_ = true;  ///< Whether its topic has no other open channel.
    bool is_streaming_ = false;
    bool is_timed_ = false;
    u32 history_;
    u32 longest_batch_ = 1;
    Stamp loan_stamp_;
    TopicRecord* topic_;
};

}  // namespace floe::detail
