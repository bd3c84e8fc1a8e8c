#pragma once

#include <cstring>

#include "platform/doorbell.hpp"
#include "protocol/ring.hpp"

namespace floe::detail {

/// A consistent copy of what the registry wrote into a link.
struct LinkView {
    LinkState state;
    u64 start = 0;
    u64 offered = 0;  ///< Samples that earlier channels offered through the link.
    u64 armed_bit = 0;
    u64 deferred = 0;

    /// False if the link changed meanwhile, which the subscriber will be told of.
    bool read(const Link& link) noexcept {
        // All pair with the registry's stores: seeing a later field shows the later state.
        state = LinkState(link.state.load(acquire));
        start = link.start.load(acquire);
        offered = (state.kind() == LinkKind::vacant ? link.after : link.before).load(acquire);
        armed_bit = link.armed_bit.load(acquire);
        deferred = link.deferred.load(acquire);
        return link.state.load(acquire) == state.bits();
    }
};

/// A consistent copy of a ring slot.
struct SlotView {
    u64 ticket = 0;
    u64 time = 0;
    Content content{0};
};

/// The subscriber's end of one attached link. To take a sample: `read` it, `hold` it if it is in a
/// chunk, and `pass` it.
class Cursor {
public:
    enum class Sight {
        nothing,
        sample,
        stale,  ///< The publisher has overtaken it, or has moved to another ring: `catch_up`.
    };

    /// How many samples are beyond saving, and how many are waiting after them.
    struct Backlog {
        u64 skipped;
        u64 waiting;
    };

    enum class Recovery {
        moved,     ///< On to a later sample, or to another ring.
        in_place,  ///< There was nothing to catch up with.
        unlinked,  ///< The link was taken away, so that the channel may be another's by now.
        no_ring,   ///< Something has overwritten the channel.
    };

    Cursor() noexcept = default;

    /// Acknowledges the link, so that its cursor counts from now on. It has no ring until
    /// `catch_up` has `moved` it. `payload_offset` is that of a small sample.
    Cursor(const Channel& channel, Link& link, const LinkView& view, Delivery delivery,
           u64 payload_offset) noexcept;

    u64 position() const noexcept { return position_; }
    bool is_lossless() const noexcept { return delivery_.lossless; }

    /// Reads only the ticket of the sample at the cursor.
    Sight peek(u64& ticket) const noexcept {
        if (const Sight sight = look(); sight != Sight::sample) return sight;
        ticket = slot().ticket.load(relaxed);
        return was_intact() ? Sight::sample : Sight::stale;
    }

    /// Reads the slot at the cursor. A small sample goes to `copy`, from its user header on, which
    /// must have room for `max_copied_size` bytes.
    [[gnu::always_inline]] Sight read(SlotView& view, std::byte* copy) const noexcept {
        if (const Sight sight = look(); sight != Sight::sample) return sight;
        RingSlot& from = slot();
        view = {from.ticket.load(relaxed), from.time.load(relaxed),
                Content(from.content.load(relaxed))};
        const u64 bytes = view.content.is_in_slot() ? payload_offset_ + view.content.size() : 0;
        const bool fits = bytes <= ring_.capacity();
        // Two words at a time: the user's wide loads would stall on narrower stores.
        using Pair [[gnu::vector_size(slot_step)]] = u64;
        for (u64 at = 0; fits && at < bytes; at += sizeof(Pair)) {
            const Atomic<u64>* words = from.words() + at / sizeof(u64);
            const Pair pair = {words[0].load(relaxed), words[1].load(relaxed)};
            std::memcpy(copy + at, &pair, sizeof pair);
        }
        return was_intact() && fits ? Sight::sample : Sight::stale;
    }

    /// After `read`, in a channel that `replays`. False if the slot was overwritten since.
    bool read_original_time(u64& value) const noexcept {
        value = ring_.capacity() != 0 ? ring_.original_time(offset_).load(relaxed) : 0;
        return was_intact();
    }

    /// Raises the depth as far as the ring allows, and further as the publisher moves to longer
    /// ones.
    void deepen(u32 depth) noexcept {
        wanted_depth_ = depth;
        if (ring_) fit_depth();
    }

    /// Whether a `keep_latest` subscriber has more unread samples than it keeps.
    bool is_overrun() const noexcept {
        if (delivery_.lossless) return false;
        const RingSlot& beyond = ring_.at(ring_.ahead(offset_, depth_offset_));
        return beyond.sequence.load(relaxed) >= position_ + delivery_.depth;
    }

    /// Holds the chunk of the sample that was read, by setting `pin`. False if it was reclaimed
    /// first.
    [[gnu::always_inline]] bool hold(Atomic<u64>& pin) const noexcept {
        // Release, to pass on the reads of the last sample that this pin held, on whatever thread.
        pin.store(Stamp::sample(state_.channel(), position_).bits(), release);
        // The tail waits for a lossless cursor, and whoever sees that move sees the pin.
        if (delivery_.lossless) return true;
        // A reclaimer that misses the pin has raised the tail where this will see it.
        fence(Fence::pin);
        if (channel_->tail.load(relaxed) <= position_) return true;
        pin.store(0, release);
        return false;
    }

    /// Moves on by one sample, but only in this copy of the cursor. While the shared one stands
    /// still, a lossless subscriber may read the chunks ahead of it with no pin.
    void step() noexcept {
        ++position_;
        offset_ = ring_.after(offset_);
    }

    /// Moves on past one sample. A lossless cursor so makes room for the publisher.
    [[gnu::always_inline]] void pass() noexcept {
        step();
        share();
    }
    /// The same for several.
    void pass(u64 count) noexcept {
        position_ += count;
        offset_ = ring_.offset_of(position_);
        share();
    }

    /// False if the link was taken away.
    bool measure(Backlog& backlog) const noexcept;

    /// Follows the publisher to its ring, and moves past what is beyond saving. It adds the number
    /// of those samples to `skipped`.
    Recovery catch_up(const Heap& heap, u64& skipped) noexcept;

    /// Asks the next publish to wake the subscriber. Follow it with `Fence::arm` and a look.
    void arm() const noexcept { channel_->armed.fetch_or(armed_bit_, release); }

private:
    RingSlot& slot() const noexcept { return ring_.at(offset_); }

    /// Whether the ring is still the channel's. Its block is reused only after one of these two has
    /// changed.
    bool is_current() const noexcept {
        return channel_->level.load(relaxed) == ring_.level() &&
               channel_->tail.load(relaxed) <= position_;
    }

    /// It reads the ring rather than the head, which saves fetching one more line that the
    /// publisher has just written.
    [[gnu::always_inline]] Sight look() const noexcept {
        // So that the misses of a slot's two cache lines overlap.
        __builtin_prefetch(&ring_.last_byte(offset_));
        const u64 sequence = slot().sequence.load(acquire);  // Pairs with the commit.
        if (sequence == position_) return Sight::sample;
        return sequence < position_ && is_current() ? Sight::nothing : Sight::stale;
    }

    /// Whether nobody had begun to overwrite the slot while it was read.
    [[gnu::always_inline]] bool was_intact() const noexcept {
        // If any word was a later one, this shows what the writer of that had done before.
        fence(Fence::copied);
        // Pairs with the commit, so that `measure` sees a head that far on.
        const u64 previous = ring_.at(ring_.before(offset_)).sequence.load(acquire);
        return previous < position_ && is_current();
    }

    [[gnu::always_inline]] void share() const noexcept {
        link_->cursor.store(position_, release);  // Pairs with `Link::position`.
        // Without a fence this may miss a publisher that is just blocking. Its wait is bounded.
        if (delivery_.lossless && channel_->blocked.load(relaxed) != 0) unblock();
    }
    [[gnu::noinline]] void unblock() const noexcept;
    void fit_depth() noexcept;

    Ring ring_;
    u32 offset_ = 0;        ///< Of the slot at `position_`.
    u32 depth_offset_ = 0;  ///< From a slot to the one that is the subscriber's depth further on.
    u64 position_ = 0;
    u64 payload_offset_ = 0;
    ChannelEntry* channel_ = nullptr;
    Link* link_ = nullptr;
    Delivery delivery_{};
    u32 wanted_depth_ = 0;
    LinkState state_;
    u64 armed_bit_ = 0;
};

}  // namespace floe::detail
