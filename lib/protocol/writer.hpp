#pragma once

#include "protocol/wakeups.hpp"
#include "protocol/window.hpp"

namespace floe::detail {

/// The publisher's end of a channel.
class Writer {
public:
    Writer(const Tables& tables, const Channel& channel) noexcept
        : tables_(tables),
          channel_(channel),
          loan_stamp_(Stamp::loan(channel.index, channel.tenancy.generation())),
          head_(channel->first.load(relaxed)),
          fenced_head_(head_),
          limit_(head_),
          history_(channel->history.load(relaxed)),
          is_topic_(channel->description.pattern() == TopicKind::topic) {}

    const Channel& channel() const noexcept { return channel_; }
    u64 head() const noexcept { return head_; }
    Stamp loan_stamp() const noexcept { return loan_stamp_; }

    /// Whether the last `refresh` leaves room for one more sample. If not, a new one may.
    bool has_room() const noexcept {
        return is_below_limit() && channel_->attachments.load(relaxed) == attachments_;
    }
    u64 room() const noexcept { return excess(limit_, head_); }
    bool is_below_limit() const noexcept { return head_ < limit_; }
    /// Whether the last `refresh` found a lossless subscriber of a topic. Fetching ahead pays only
    /// then: it delays a hand-over that the reader is waiting for.
    bool is_streaming() const noexcept { return is_streaming_; }

    /// Reads every subscriber's cursor. Only pins reach the samples below the survey's `needed`.
    Survey refresh() noexcept;

    /// Asks for the slots that the next `count` commits will write.
    void prefetch_ring(u64 count) const noexcept {
        for (u64 ahead = 8; ahead < count + 8; ahead += 8) {
            __builtin_prefetch(&channel_->ring[(head_ + ahead) % ring_slots], 1);
        }
    }

    /// Publishes a loaned chunk, for which there must be room, and returns its new stamp.
    ///
    /// The ring store is the commit. A publisher that dies before it leaves a stamp at the head,
    /// which a closed channel does not reach. If it dies after it, clean-up advances the head.
    Stamp commit(ChunkHeader& header, ChunkRef chunk, u64 size) noexcept {
        const Stamp stamp = Stamp::sample(channel_.index, head_);
        const Descriptor descriptor(head_, chunk, size);
        header.size.store(size, relaxed);
        // Pairs with a sweep, which then reads the head.
        header.stamp.store(stamp.bits(), release);
        commit(descriptor);
        return stamp;
    }

    void commit(Descriptor descriptor) noexcept {
        ChannelEntry& entry = *channel_.entry;
        const u64 sequence = head_++;
        entry.ring[sequence % ring_slots].store(descriptor.bits(), release);
        entry.head.store(sequence + 1, release);  // Both pair with subscribers and surveys.
    }

    /// After a commit: lets polling subscribers fetch the next payload along with its descriptor.
    void forecast(ChunkRef next) const noexcept {
        // Release, so that a subscriber who was lapped sees the tail that allowed it.
        channel_->ring[head_ % ring_slots].store(Descriptor::forecast(head_, next).bits(), release);
        if (is_streaming_) __builtin_prefetch(&channel_->ring[(head_ + 24) % ring_slots], 1);
    }

    /// After commits: wakes the subscribers that asked for it.
    [[gnu::always_inline]] void wake() noexcept {
        // A subscriber whose bit this misses will see the sample before it sleeps.
        fence(Fence::publish);
        fenced_head_ = head_;
        if (channel_->armed.load(relaxed) != 0) wake_armed();
    }

private:
    // The bits are this channel's alone. So if this stops after clearing them, other publishers
    // still wake the subscriber, and if it dies, clean-up does.
    [[gnu::noinline]] void wake_armed() const noexcept {
        u64 bits = channel_->armed.exchange(0, acquire);  // Pairs with `Cursor::arm`.
        for (const u32 count = tables_.backlink_count(channel_); bits != 0; bits &= bits - 1) {
            for (auto index = static_cast<u32>(__builtin_ctzll(bits)); index < count; index += 64) {
                if (const Reader reader = tables_.reader(channel_, index)) {
                    ring(tables_, reader.subscription);
                }
            }
        }
    }

    const Tables& tables_;
    Channel channel_;
    Stamp loan_stamp_;
    u64 head_;
    u64 fenced_head_;
    u64 limit_;
    u32 history_;
    bool is_topic_;
    bool is_streaming_ = false;
    u32 attachments_ = 0;
};

}  // namespace floe::detail
