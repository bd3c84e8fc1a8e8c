#include "protocol/cursor.hpp"

namespace floe::detail {

Cursor::Cursor(const Channel& channel, Link& link, const LinkView& view, Delivery delivery,
               u64 payload_offset) noexcept
    : position_(view.start),
      payload_offset_(payload_offset),
      channel_(channel.entry),
      link_(&link),
      delivery_(delivery),
      state_(view.state),
      armed_bit_(view.armed_bit) {
    link.cursor.store(position_, release);
    link.acknowledged.store(state_.bits(), release);  // Pairs with `Link::position`.
}

bool Cursor::measure(Backlog& backlog) const noexcept {
    const u64 head = channel_->head.load(acquire);
    const u32 level = channel_->level.load(acquire);  // Pairs with `move_ring`.
    const u64 tail = channel_->tail.load(acquire);    // Pairs with `raise_tail`.
    if (link_->state.load(acquire) != state_.bits()) return false;
    // The publisher may have moved to a ring that keeps more than this one.
    const u32 depth = depth_within(level, delivery_.depth, wanted_depth_);
    const u64 oldest = std::max(tail, delivery_.lossless ? 0 : excess(head, depth));
    const u64 next = std::max(position_, oldest);
    // A lossless subscriber starts with up to a whole history, and one batch may come on top.
    backlog = {next - position_,
               std::min<u64>(excess(head, next), u64{max_depth} + std::max(depth, max_depth))};
    return true;
}

void Cursor::fit_depth() noexcept {
    delivery_.depth = depth_within(ring_.level(), delivery_.depth, wanted_depth_);
    depth_offset_ = ring_.offset_of(delivery_.depth);
}

Cursor::Recovery Cursor::catch_up(const Heap& heap, u64& skipped) noexcept {
    const Ring ring(heap, *channel_);
    Backlog backlog{};
    if (!measure(backlog)) return Recovery::unlinked;
    if (!ring) return Recovery::no_ring;
    const bool is_new_ring = !ring_ || ring.level() != ring_.level();
    if (!is_new_ring && backlog.skipped == 0) return Recovery::in_place;
    if (is_new_ring) {
        ring.touch();
        ring_ = ring;
        fit_depth();
    }
    pass(backlog.skipped);
    skipped += backlog.skipped;
    return Recovery::moved;
}

void Cursor::unblock() const noexcept {
    if (channel_->blocked.exchange(0, relaxed) != 0) wake(channel_->room);
}

}  // namespace floe::detail
