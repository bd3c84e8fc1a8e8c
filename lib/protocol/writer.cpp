#include "protocol/writer.hpp"

namespace floe::detail {

std::optional<Writer> Writer::open(const Tables& tables, const Channel& channel,
                                   u32 capacity) noexcept {
    const Ring ring(tables.heap, *channel.entry);
    auto* topic = tables.heap.find<TopicRecord>(channel->endpoint.topic.load());
    if (!ring || ring.capacity() != capacity || topic == nullptr) return std::nullopt;
    ring.touch();
    return Writer(tables, channel, ring, *topic);
}

Writer::Writer(const Tables& tables, const Channel& channel, const Ring& ring,
               TopicRecord& topic) noexcept
    : tables_(&tables),
      channel_(channel),
      changes_(channel->changes.load(relaxed) - 1),  // So that the first `refresh` adapts.
      head_(channel->first.load(relaxed)),
      fenced_head_(head_),
      limit_(head_),
      history_(channel->history.load(relaxed)),
      loan_stamp_(Stamp::loan(channel.index, channel.tenancy.generation())),
      topic_(&topic) {
    use(ring);
}

void Writer::use(const Ring& ring) noexcept {
    ring_ = ring;
    offset_ = ring.offset_of(head_);
    longest_batch_ = static_cast<u32>(std::max<u64>(excess(ring.length() - 1, history_), 1));
}

Survey Writer::refresh() noexcept {
    if (channel_->changes.load(relaxed) != changes_) adapt();
    // A subscriber whose link this misses has seen the head as of the last `wake`.
    Survey found = survey_from(*tables_, channel_, head_, excess(fenced_head_, history_));
    found.needed = std::min(found.needed, head_);
    is_streaming_ = static_cast<bool>(found.slowest);
    limit_ = found.limit;
    return found;
}

/// Catches up with its subscribers' wishes, and with another channel that has opened or closed.
void Writer::adapt() noexcept {
    changes_ = channel_->changes.load(acquire);  // Pairs with `link_up` and `tell_siblings`.
    for (u32 level = remnant_level - 1; level > ring_.level(); --level) {
        const Ring longer(tables_->heap, *channel_.entry, level);
        if (!longer || longer.capacity() != ring_.capacity()) continue;
        // A subscriber that has deepened its queue must not wait for what the old ring has lost.
        raise_tail(channel_, excess(head_, ring_.length() - 1));
        move_ring(*channel_.entry, ring_, longer, head_);
        use(longer);
    }
    is_timed_ = channel_->has(Trait::timestamps);
    tables_->for_each_reader(channel_, [this](const Reader& reader) {
        const Subscription& one = reader.subscription;
        is_timed_ = is_timed_ || (one.tenancy.is_open() &&
                                  (one->has(Wish::timestamps) || tables_->names_open(one->tracer)));
    });
    if (channel_->has(Trait::unordered)) return;
    is_alone_ = true;
    tables_->for_each_open_sibling(channel_,
                                   [this](const Channel& /*other*/) { is_alone_ = false; });
    // A channel that is alone keeps this one ticket, which comes after all of those that closed.
    ticket_ = next_ticket();
}

// The bits are this channel's alone. So if this stops after clearing them, other publishers still
// wake the subscriber, and if it dies, clean-up does.
void Writer::wake_armed() const noexcept {
    Wakeups wakeups(*tables_);
    u64 bits = channel_->armed.exchange(0, acquire);  // Pairs with `Cursor::arm`.
    for (const u32 count = tables_->backlink_count(channel_); bits != 0; bits &= bits - 1) {
        for (auto index = static_cast<u32>(__builtin_ctzll(bits)); index < count; index += 64) {
            if (const Reader reader = tables_->reader(channel_, index)) {
                wakeups.add(reader.subscription);
            }
        }
    }
}

}  // namespace floe::detail
