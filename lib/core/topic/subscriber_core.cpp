#include "core/topic/subscriber_core.hpp"

#include "base/guarded.hpp"
#include "platform/closing.hpp"

namespace floe::detail {

/// The fast path: one publisher, a free pin, and nothing to report.
[[gnu::always_inline]] inline Failure SubscriberCore::take(RawSample& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    Feed* feed = feeds_.sole();
    if (feed == nullptr || !is_plain_ || pins_[pin_].load(acquire) != 0) {
        return take_in_order(Purpose::sample, out);
    }
    SlotView slot;
    const Cursor::Sight sight = read(*feed, slot);
    // Asked after the read, since a new publisher's sample may have to come before this one.
    if (feeds_.is_outdated() || sight == Cursor::Sight::stale) {
        return take_in_order(Purpose::sample, out);
    }
    if (sight == Cursor::Sight::nothing) return &empty_;
    if (feed->cursor.is_overrun() || slot.content.size() == Content::huge ||
        !hand_out(*feed, slot, feed->view.find(slot.content.chunk()), feed->size_of(slot.content),
                  out)) {
        return take_in_order(Purpose::sample, out);
    }
    feed->cursor.pass();
    return nullptr;
}

/// Reads the slot at the feed's cursor, and copies a small sample to the buffer of the free pin.
[[gnu::always_inline]] inline Cursor::Sight SubscriberCore::read(const Feed& feed,
                                                                 SlotView& slot) noexcept {
    return feed.cursor.read(slot, buffers_.payload(pin_) - feed.small_offset);
}

/// Pins the sample that was read, and describes it. False, with nothing done, if its chunk has no
/// `extent`, does not hold `size` bytes or has been reclaimed.
[[gnu::always_inline]] inline bool SubscriberCore::hand_out(Feed& feed, const SlotView& slot,
                                                            std::byte* extent, u64 size,
                                                            RawSample& out) noexcept {
    if (const ChunkRef chunk = slot.content.chunk(); slot.content.is_in_slot()) {
        pins_[pin_].store(Stamp::copy().bits(), release);  // As in `Cursor::hold`.
        out.payload = buffers_.payload(pin_);
        out.header = out.payload - feed.small_offset;
    } else {
        if (extent == nullptr || size > feed.view.most_bytes()) return false;
        const std::byte* payload = feed.view.payload(extent, chunk.index());
        __builtin_prefetch(payload);
        if (!feed.cursor.hold(pins_[pin_])) {
            wake_own_waiter();  // A wait set that has seen the last pin set waits to hear of this.
            return false;
        }
        out.payload = payload;
        out.header = feed.view.user_header(extent, chunk.index());
    }
    out.core = this;
    out.size = static_cast<std::size_t>(size);
    out.header_size = feed.header_size;
    out.pin = pin_;
    out.sequence = feed.cursor.position() - feed.first;
    out.origin = feed.origin;
    out.publisher = feed.publisher;
    out.time = static_cast<std::int64_t>(slot.time & feed.time_mask);
    out.original = 0;
    handles_.issued();
    last_feed_ = &feed;
    return true;
}

inline void SubscriberCore::give_back(u32 pin) noexcept {
    if (fork_guard_.inherited()) return;
    if (pin >= Tap::traced_bit) return give_back_traced(pin - Tap::traced_bit);
    pins_[pin].store(0, release);  // Pairs with `for_each_pin` and `find_pin`.
    if (handles_.returned([this] { wake_own_waiter(); })) {
        close_safely([](void* last) { delete static_cast<SubscriberCore*>(last); }, this);
    }
}

void SubscriberCore::give_back_traced(u32 pin) noexcept {
    feeds_.tap().released(pin);
    give_back(pin);
}

void SubscriberCore::wake_own_waiter() noexcept {
    wake(participant_->tables(), subscription_);
}

// A pin that is 0 is free, so a sample that is given back need tell this thread nothing more.
inline bool SubscriberCore::find_pin() noexcept {
    for (u32 left = pins_used_; left != 0; --left) {
        if (pins_[pin_].load(acquire) == 0) return true;
        pin_ = pin_ + 1 == pins_used_ ? 0 : pin_ + 1;
    }
    if (pins_used_ == max_held_) return false;
    pin_ = pins_used_++;
    pins_[pin_].store(0, release);                        // Passes on the last tenant's reads.
    subscription_->pin_count.store(pins_used_, release);  // Pairs with `for_each_pin`.
    return true;
}

/// The path for every case.
Failure SubscriberCore::take_in_order(Purpose purpose, RawSample& out) noexcept {
    if (!find_pin()) {
        // Counted first, so that the wait set sees it after the wake-up that the next line asks
        // for.
        setbacks_.fetch_add(1, relaxed);
        if (waits_for_release() || !find_pin()) return holds_too_many();
    }
    is_plain_ = !has_deadline_ && !own_wait_set_;
    // A third look is needed only when a publisher has overtaken this, or has gone.
    constexpr int most_looks = 10'000;
    for (int look = 0; look < most_looks; ++look) {
        Feed* feed = nullptr;
        if (!feeds_.find_next(look == 0, feed)) continue;
        if (feed == nullptr) {
            return is_plain_ && !feeds_.has_problems() ? &empty_ : found_nothing(purpose);
        }
        const Outcome outcome = take_from(*feed, purpose, out);
        if (outcome == Outcome::failed) return &*error_;
        if (outcome == Outcome::again) continue;
        if (purpose == Purpose::sample) feed->cursor.pass();
        if (has_deadline_) due_.store(deadline_after(deadline_), relaxed);
        return nullptr;
    }
    return give_up();
}

SubscriberCore::Outcome SubscriberCore::take_from(Feed& feed, Purpose purpose,
                                                  RawSample& out) noexcept {
    SlotView slot;
    const Cursor::Sight sight = read(feed, slot);
    if (sight == Cursor::Sight::nothing) return Outcome::again;
    u64 original = 0;
    if (sight == Cursor::Sight::sample &&
        (!feed.replays || feed.cursor.read_original_time(original))) {
        const ChunkRef chunk = slot.content.chunk();
        u64 size = feed.size_of(slot.content);
        std::byte* extent = feed.view.find(chunk);
        if (!slot.content.is_in_slot() && extent == nullptr) {
            if (!open_pool(feed, chunk, purpose, extent)) return Outcome::failed;
        }
        if (size == Content::huge && feed.fixed_size == 0 && extent != nullptr) {
            size = Usage(feed.view.pool()->header(chunk.index()).usage.load(relaxed)).size();
            size = std::max(size, feed.least_size);
        }
        if (hand_out(feed, slot, extent, size, out)) {
            last_ticket_ = slot.ticket;
            out.original = original;
            if (feeds_.tap().is_on()) feeds_.tap().taken(out, slot.time);
            return Outcome::taken;
        }
    }
    return feeds_.catch_up(feed) ? Outcome::again : reject(feed, purpose);
}

Failure SubscriberCore::give_up() noexcept {
    // Nothing may wake it for the sample that this was chasing, so a sleeper must look again.
    wake_own_waiter();
    return &empty_;
}

// The first sample is taken as any other, but not passed. Those after it are copied, or are in
// chunks that a lossless cursor protects by standing still.
Failure SubscriberCore::begin_batch(std::size_t most, bool is_first,
                                    RawBatch<const std::byte>& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    RawSample first;
    const Purpose purpose = is_first ? Purpose::first_batch : Purpose::later_batch;
    if (const Failure failure = take_in_order(purpose, first)) return failure;
    const Feed& feed = *last_feed_;
    out.samples[0] = {first.header, first.payload};
    out.count = 1;
    batch_pin_ = first.pin;
    if (feeds_.tap().is_on()) return nullptr;  // So that each sample is traced.

    const u64 alignment = std::max<u64>(feed.placement.alignment(), sizeof(u64));
    const u64 stride = align_up(feed.small_offset + feed.fixed_size, alignment);
    std::byte* copy = out.copies;
    Cursor ahead = feed.cursor;
    for (most = std::min(most, out.capacity);
         out.count < most && copy + max_copied_size <= std::end(out.copies); ++out.count) {
        SlotView slot;
        ahead.step();
        // No other channel's sample can come between two with the same ticket.
        if (ahead.read(slot, copy) != Cursor::Sight::sample || slot.ticket != last_ticket_) break;
        if (const ChunkRef chunk = slot.content.chunk(); slot.content.is_in_slot()) {
            out.samples[out.count] = {copy, copy + feed.small_offset};
            copy += stride;
        } else if (std::byte* extent = feed.view.find(chunk);
                   extent != nullptr && ahead.is_lossless() &&
                   feed.fixed_size <= feed.view.most_bytes()) {
            const u32 index = chunk.index();
            out.samples[out.count] = {feed.view.user_header(extent, index),
                                      feed.view.payload(extent, index)};
            __builtin_prefetch(out.samples[out.count].payload);
        } else {
            break;
        }
    }
    return nullptr;
}

void SubscriberCore::end_batch(std::size_t used) noexcept {
    if (used != 0 && !fork_guard_.inherited()) last_feed_->cursor.pass(used);
    give_back(batch_pin_);
}

/// Makes the feed's view know the chunk, and maps its extent. False if that has failed the take.
bool SubscriberCore::open_pool(Feed& feed, ChunkRef chunk, Purpose purpose,
                               std::byte*& extent) noexcept {
    // With no extent the sample is rejected.
    const auto found = [&]() -> Result<std::byte*> {
        if (chunk.pool() >= feed.segment->pool_count()) FLOE_TRY(participant_->segments().update());
        if (chunk.pool() >= feed.segment->pool_count()) return nullptr;
        const auto pool = feed.segment->pool(chunk.pool());
        if (!pool) return pool.error();
        // Even an empty slice needs room for its header.
        if (!feed.placement.fits((*pool)->geometry(), 0)) return nullptr;
        if (feed.view.pool() != *pool) feed.view = PoolView(**pool, feed.placement);
        if ((*pool)->reach(chunk.index()) == ENOENT) return nullptr;
        auto mapped = participant_->map_extent(**pool, chunk.index());
        if (mapped) feed.view.learn(chunk.index());
        return mapped;
    }();
    if (found) {
        stalled_.store(0, relaxed);
        extent = *found;
        return true;
    }
    // Descriptors and memory may come back. For any other cause, keeping the sample would hold up
    // its publisher for ever.
    const Errc cause = found.error().code();
    if (cause == Errc::limit_reached || cause == Errc::out_of_memory) {
        // The samples of all channels wait behind this one.
        if (purpose != Purpose::later_batch) stall(~u64{0});
        fail(found.error());
    } else {
        lose(feed, found.error(), purpose);
    }
    return false;
}

SubscriberCore::Outcome SubscriberCore::reject(Feed& feed, Purpose purpose) noexcept {
    lose(feed,
         {Errc::corrupted,
          "something has overwritten a sample of topic '{s}', which counts as lost; look for a "
          "stray write to shared memory",
          topic_},
         purpose);
    return Outcome::failed;
}

/// Skips a sample that can never be taken, so that those after it still can.
void SubscriberCore::lose(Feed& feed, const Error& why, Purpose purpose) noexcept {
    fail(why);
    if (purpose == Purpose::later_batch) return;
    feed.cursor.pass();
    feeds_.count_lost(1);
}

[[gnu::noinline]] Failure take(SubscriberCore& core, RawSample& out) noexcept {
    return core.take(out);
}

Failure begin_batch(SubscriberCore& core, std::size_t most, bool is_first,
                    RawBatch<const std::byte>& out) noexcept {
    return core.begin_batch(most, is_first, out);
}

void end_batch(SubscriberCore& core, const RawBatch<const std::byte>& /*batch*/,
               std::size_t used) noexcept {
    core.end_batch(used);
}

void give_back(SubscriberCore& core, std::uint32_t pin) noexcept {
    core.give_back(pin);
}

}  // namespace floe::detail
