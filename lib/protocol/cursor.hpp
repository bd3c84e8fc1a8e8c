#pragma once

#include "protocol/tables.hpp"
#include "protocol/window.hpp"

namespace floe::detail {

/// A consistent copy of what the registry wrote into a link.
struct LinkView {
    LinkState state;
    u64 start = 0;
    u64 offered = 0;  ///< Samples that earlier channels offered through the link.
    u64 armed_bit = 0;

    /// False if the link changed meanwhile, which the subscriber will be told of.
    bool read(const Link& link) noexcept {
        // All pair with the registry's stores: seeing a later field shows the later state.
        state = LinkState(link.state.load(acquire));
        start = link.start.load(acquire);
        offered = (state.kind() == LinkKind::vacant ? link.after : link.before).load(acquire);
        armed_bit = link.armed_bit.load(acquire);
        return link.state.load(acquire) == state.bits();
    }
};

/// The subscriber's end of one attached link.
class Cursor {
public:
    enum class Sight { nothing, sample, behind };

    Cursor() noexcept = default;

    /// Acknowledges the link, so that its cursor counts from now on.
    Cursor(const Channel& channel, Link& link, const LinkView& view, Delivery delivery) noexcept
        : channel_(channel.entry),
          link_(&link),
          position_(view.start),
          state_(view.state),
          armed_bit_(view.armed_bit),
          delivery_(delivery) {
        link.cursor.store(position_, release);
        link.acknowledged.store(state_.bits(), release);  // Pairs with `Link::position`.
    }

    u64 position() const noexcept { return position_; }
    const ChannelEntry& channel() const noexcept { return *channel_; }

    /// Looks for the sample at the cursor. It reads the ring rather than the head, which saves
    /// fetching one more line that the publisher has just written.
    Sight look(Descriptor& next) const noexcept {
        next = channel_->descriptor(position_);
        if (channel_->tail.load(acquire) > position_) return Sight::behind;
        return next.holds(position_) ? Sight::sample : Sight::nothing;
    }

    /// Fetches back the line that `take` writes, in case the publisher has read it.
    void warm() const noexcept { __builtin_prefetch(&link_->cursor, 1); }

    /// Whether a `keep_latest` subscriber has more unread samples than it keeps.
    bool is_overrun() const noexcept {
        const u64 beyond = position_ + delivery_.depth;
        return !delivery_.lossless && channel_->descriptor(beyond).holds(beyond);
    }

    /// Holds the sample that `look` saw, by setting `pin`. False if it was reclaimed first.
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

    /// The chunk of the sample `ahead` places on, if there is one and the cursor is lossless. It
    /// may be read without a pin until the cursor passes it.
    ChunkRef peek(u64 ahead) const noexcept {
        const Descriptor next = channel_->descriptor(position_ + ahead);
        if (!delivery_.lossless || !next.holds(position_ + ahead)) return {};
        // A drained channel may have had a new tenant for many laps.
        return channel_->tail.load(acquire) <= position_ ? next.chunk() : ChunkRef();
    }

    /// Moves on past samples that are held or used. A lossless cursor so makes room for the
    /// publisher.
    [[gnu::always_inline]] void pass(u64 count) noexcept {
        skip(count);
        // Without a fence this may miss a publisher that is just blocking. Its wait is bounded.
        if (delivery_.lossless && channel_->blocked.load(relaxed) != 0) unblock();
    }

    /// How many samples are beyond saving, and how many are waiting after them.
    struct Backlog {
        u64 skipped;
        u64 waiting;
    };

    /// False if the link was taken away, so that the channel may be another's by now.
    bool measure(Backlog& backlog) const noexcept {
        const u64 tail = channel_->tail.load(acquire);  // Pairs with `raise_tail`.
        const u64 end = end_of(*channel_);
        if (link_->state.load(acquire) != state_.bits()) return false;
        const u64 oldest = std::max(tail, delivery_.lossless ? 0 : excess(end, delivery_.depth));
        const u64 next = std::max(position_, oldest);
        backlog = {next - position_, std::min<u64>(excess(end, next), ring_slots)};
        return true;
    }

    void skip(u64 count) noexcept {
        position_ += count;
        link_->cursor.store(position_, release);
    }

    /// Asks the next publish to ring the subscriber's bell. Follow it with `Fence::arm` and `look`.
    void arm() const noexcept { channel_->armed.fetch_or(armed_bit_, release); }

private:
    [[gnu::noinline]] void unblock() const noexcept {
        if (channel_->blocked.exchange(0, relaxed) != 0) channel_->room.ring();
    }

    ChannelEntry* channel_ = nullptr;
    Link* link_ = nullptr;
    u64 position_ = 0;
    LinkState state_;
    u64 armed_bit_ = 0;
    Delivery delivery_{};
};

}  // namespace floe::detail
