#include "core/topic/subscriber_core.hpp"

#include <utility>

#include "base/guarded.hpp"
#include "platform/closing.hpp"

namespace floe::detail {
namespace {

/// Spares the first take its system calls. A pool that fails here is tried again then.
void map_pools_for(const ParticipantCore& participant, const SampleType& type) {
    for (const auto& segment : participant.segments()) {
        const u32 pool = segment->choose_pool(Placement(type), type.payload.size);
        if (pool < segment->pool_count()) static_cast<void>(segment->pool(pool));
    }
}

}  // namespace

Result<Endpoint<SubscriberCore>> SubscriberCore::open(
    const std::shared_ptr<ParticipantCore>& participant, const SubscriptionRequest& request,
    const SubscriberOptions& options, Opener opener) {
    Endpoint<SubscriberCore> core(new SubscriberCore(participant, request, options));
    if (request.type != nullptr && !request.type->slice) map_pools_for(*participant, *request.type);
    const auto subscription = participant->with_registry(
        [&](const EndpointContext& context) { return opener(context, request); });
    if (!subscription) return subscription.error();
    core->subscription_ = *subscription;
    core->id_ = (*subscription)->description.id.load(relaxed);
    core->feeds_.attach(*subscription);
    core->due_.store(deadline_after(options.deadline), relaxed);
    return core;
}

SubscriberCore::SubscriberCore(const std::shared_ptr<ParticipantCore>& participant,
                               const SubscriptionRequest& request, const SubscriberOptions& options)
    : max_held_(options.max_held),
      has_deadline_(options.deadline != forever),
      events_(request.address.pattern == TopicKind::event),
      is_paced_(request.address.pattern == TopicKind::topic && request.delivery.lossless),
      participant_(participant),
      feeds_(*participant, std::string(request.address.name), request.type, request.delivery),
      deadline_(options.deadline),
      due_(never),
      topic_(std::make_shared<const std::string>(request.address.name)),
      empty_(Errc::empty, "there is no sample to take; try again, or take with a timeout", nullptr),
      at_limit_(Errc::limit_reached,
                "the subscriber of topic '{s}' holds all the {0} samples that it may; release one, "
                "or raise max_held in its options (up to {1})",
                topic_, {max_held_, max_handles}) {}

void SubscriberCore::close() noexcept {
    if (fork_guard_.inherited()) return;
    leave_wait_set();
    own_wait_set_.reset();
    if (subscription_) detail::close(participant_->tables(), subscription_, Phase::closing);
    if (handles_.closed()) delete this;
}

SubscriberCore::~SubscriberCore() {
    if (!subscription_) return;
    subscription_.slot->tenancy.move(subscription_.tenancy.in(Phase::closing), Phase::closed);
}

inline void SubscriberCore::give_back(u32 pin) noexcept {
    if (fork_guard_.inherited()) return;
    subscription_->pins[pin].store(0, release);  // Pairs with `for_each_pin` and `find_pin`.
    if (handles_.returned([this] { wake_own_waiter(); })) {
        close_safely([](void* last) { delete static_cast<SubscriberCore*>(last); }, this);
    }
}

void SubscriberCore::wake_own_waiter() noexcept {
    ring(participant_->tables(), subscription_);
}

// A pin that is 0 is free, so a sample that is given back need tell this thread nothing more.
inline bool SubscriberCore::find_pin() noexcept {
    for (u32 left = pins_used_; left != 0; --left) {
        if (subscription_->pins[pin_].load(acquire) == 0) return true;
        pin_ = pin_ + 1 == pins_used_ ? 0 : pin_ + 1;
    }
    if (pins_used_ == max_held_) return false;
    pin_ = pins_used_++;
    subscription_->pins[pin_].store(0, release);          // Passes on the last tenant's reads.
    subscription_->pin_count.store(pins_used_, release);  // Pairs with `for_each_pin`.
    return true;
}

/// With no wait before a sample there may be a queue behind it, whose payloads can be on their way.
inline void SubscriberCore::look_ahead(const Feed& feed, u64 sequence) noexcept {
    const auto fetch = [&](u64 later) {
        const Descriptor ahead = feed.cursor.channel().descriptor(sequence + later);
        if (ahead.holds(sequence + later)) __builtin_prefetch(feed.locate(ahead.chunk()));
        return ahead.holds(sequence + later);
    };
    if (fetch(Pacer::distance) || !is_paced_ || &feed != feeds_.sole() ||
        !pacer_.on_heels(sequence)) {
        return;
    }
    for (u64 later = 1; later <= Pacer::distance && fetch(later);) ++later;
}

/// Takes the sample that `look` saw, from a chunk that the source's view knows.
[[gnu::always_inline]] inline SubscriberCore::Outcome SubscriberCore::take_known(
    Feed& feed, Descriptor next, Purpose purpose, RawSample& out) noexcept {
    Cursor& cursor = feed.cursor;
    const u32 index = next.chunk().index();
    const std::byte* header = feed.view.header(index);
    const std::byte* payload = header + feed.view.payload_offset();
    __builtin_prefetch(payload);
    const u64 sequence = cursor.position();
    // A wait set that has seen the last pin set is waiting to hear that it is free again.
    if (!cursor.hold(subscription_->pins[pin_])) {
        wake_own_waiter();
        return Outcome::again;
    }

    const Pool& pool = *feed.view.pool();
    u64 size = feed.fixed_size != 0 ? feed.fixed_size : next.size();
    if (size == Descriptor::huge && feed.fixed_size == 0)
        size = pool.header(index).size.load(relaxed);
    if (size > feed.view.most_bytes()) {
        subscription_->pins[pin_].store(0, release);
        wake_own_waiter();
        return reject(feed, purpose);
    }
    if (purpose == Purpose::sample) cursor.pass(1);
    handles_.issued();
    last_feed_ = &feed;
    out = {this,
           payload,
           header,
           static_cast<std::size_t>(size),
           feed.header_size,
           pin_,
           sequence - feed.first,
           feed.origin,
           feed.publisher,
           feed.timestamps ? static_cast<std::int64_t>(pool.header(index).time.load(relaxed)) : 0};
    if (std::exchange(feed.expected, nullptr) == nullptr) look_ahead(feed, sequence);
    return Outcome::taken;
}

/// All but the common cases come out as `unusual`, with nothing done.
[[gnu::always_inline]] inline SubscriberCore::Outcome SubscriberCore::take_usual(
    Feed& feed, Purpose purpose, RawSample& out) noexcept {
    const Cursor& cursor = feed.cursor;
    // So that these cache misses overlap with the ring's, instead of following it.
    if (feed.expected != nullptr) __builtin_prefetch(feed.expected);
    __builtin_prefetch(&subscription_->pins[pin_], 1);
    cursor.warm();

    Descriptor next(0);
    const Cursor::Sight sight = cursor.look(next);
    if (sight == Cursor::Sight::nothing) {
        if (feed.expected == nullptr && next.forecasts(cursor.position())) {
            feed.expected = feed.locate(next.chunk());
        }
        return Outcome::nothing;
    }
    if (sight == Cursor::Sight::behind || cursor.is_overrun() || !feed.view.knows(next.chunk())) {
        return Outcome::unusual;
    }
    return take_known(feed, next, purpose, out);
}

SubscriberCore::Outcome SubscriberCore::take_from(Feed& feed, Purpose purpose,
                                                  RawSample& out) noexcept {
    if (const Outcome outcome = take_usual(feed, purpose, out); outcome != Outcome::unusual)
        return outcome;
    Descriptor next(0);
    // Not asked again whether it is overrun, or a fast publisher could keep it here.
    if ((feed.cursor.look(next) == Cursor::Sight::behind || feed.cursor.is_overrun()) &&
        !catch_up(feed)) {
        return Outcome::again;
    }
    const Cursor::Sight sight = feed.cursor.look(next);
    if (sight == Cursor::Sight::nothing) return Outcome::nothing;
    if (sight == Cursor::Sight::behind) return Outcome::again;
    if (events_) return take_event(feed, next, out);

    if (const ChunkRef chunk = next.chunk(); !feed.view.knows(chunk)) {
        if (chunk.pool() >= feed.segment->pool_count()) return reject(feed, purpose);
        const Pool* pool = feed.view.pool();
        if (pool == nullptr || pool->number() != chunk.pool()) {
            if (!open_pool(feed, chunk, purpose)) return Outcome::failed;
            // Even an empty slice needs room for its header.
            if (!feed.placement.fits(feed.view.pool()->geometry(), 0)) {
                feed.view = {};
                return reject(feed, purpose);
            }
        }
        if (!feed.view.learn(chunk)) return reject(feed, purpose);
    }
    return take_known(feed, next, purpose, out);
}

/// An event is all in its descriptor, and needs no pin. Its id comes out as the sequence.
SubscriberCore::Outcome SubscriberCore::take_event(Feed& feed, Descriptor event,
                                                   RawSample& out) noexcept {
    feed.cursor.skip(1);
    out.sequence = event.event_id();
    out.origin = feed.origin;
    return Outcome::taken;
}

[[gnu::always_inline]] inline Failure SubscriberCore::take(RawSample& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    Feed* sole = feeds_.sole();
    if (sole != nullptr && is_plain_ && !feeds_.is_outdated() &&
        subscription_->pins[pin_].load(acquire) == 0) {
        const Outcome outcome = take_usual(*sole, Purpose::sample, out);
        if (outcome == Outcome::taken) return nullptr;
        if (outcome == Outcome::nothing) return &empty_;
        if (outcome == Outcome::failed) return &*error_;
    }
    return take_in_turn(Purpose::sample, out);
}

Failure SubscriberCore::take_in_turn(Purpose purpose, RawSample& out) noexcept {
    if (!find_pin()) {
        // Counted first, so that the wait set sees it after the ring that the next line asks for.
        setbacks_.fetch_add(1, relaxed);
        if (waits_for_release() || !find_pin()) return holds_too_many();
    }
    is_plain_ = !has_deadline_ && !own_wait_set_;
    // A round is repeated only when a publisher has overtaken this, or has gone.
    constexpr int most_rounds = 10'000;
    for (int round = 0; round < most_rounds; ++round) {
        feeds_.update();
        Outcome outcome = Outcome::nothing;
        for (auto left = feeds_.eligible(); left != 0 && outcome == Outcome::nothing; --left) {
            Feed& feed = feeds_.next_in_turn();
            outcome = take_from(feed, purpose, out);
            if (outcome == Outcome::nothing && feed.closed) {
                feeds_.retire(feed);
                outcome = Outcome::again;
            }
        }
        if (outcome == Outcome::taken) {
            if (has_deadline_) due_.store(deadline_after(deadline_), relaxed);
            return nullptr;
        }
        if (outcome == Outcome::failed) return &*error_;
        if (outcome == Outcome::again) continue;
        if (!is_plain_ || feeds_.has_problems()) return found_nothing(purpose);
        return &empty_;
    }
    return give_up();
}

Failure SubscriberCore::give_up() noexcept {
    // Nothing may ring for the sample that this was chasing, so a sleeper must look again.
    wake_own_waiter();
    return &empty_;
}

// A pin holds the first sample. A lossless cursor protects the rest by standing still.
Failure SubscriberCore::begin_batch(std::size_t most, bool is_first,
                                    RawBatch<const std::byte>& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    RawSample first;
    const Purpose purpose = is_first ? Purpose::first_batch : Purpose::later_batch;
    if (const Failure failure = take_in_turn(purpose, first)) return failure;
    const Feed& feed = *last_feed_;
    batch_pin_ = first.pin;
    out.headers[0] = first.header;
    out.payload_offset = static_cast<std::size_t>(feed.view.payload_offset());
    std::size_t count = 1;
    for (most = std::min(most, out.capacity); count < most; ++count) {
        const ChunkRef chunk = feed.cursor.peek(count);
        if (!feed.view.knows(chunk)) break;
        out.headers[count] = feed.view.header(chunk.index());
        __builtin_prefetch(out.headers[count] + out.payload_offset);
    }
    out.count = count;
    return nullptr;
}

void SubscriberCore::end_batch(std::size_t used) noexcept {
    if (used != 0 && !fork_guard_.inherited()) last_feed_->cursor.pass(used);
    give_back(batch_pin_);
}

bool SubscriberCore::catch_up(Feed& feed) noexcept {
    Cursor::Backlog backlog{};
    if (!feed.cursor.measure(backlog)) {
        // Whoever took the link away may have died before saying so.
        feeds_.reread();
        return false;
    }
    feed.cursor.skip(backlog.skipped);
    feeds_.count_lost(backlog.skipped);
    return true;
}

bool SubscriberCore::open_pool(Feed& feed, ChunkRef chunk, Purpose purpose) noexcept {
    const auto pool = guarded([&] { return feed.segment->pool(chunk.pool()); });
    if (pool) {
        feed.view = PoolView(**pool, feed.placement);
        stalled_.store(0, relaxed);
        return true;
    }
    // Descriptors and memory may come back. For any other cause, keeping the sample would hold up
    // its publisher for ever.
    const Errc cause = pool.error().code();
    if (cause == Errc::limit_reached || cause == Errc::out_of_memory) {
        if (purpose != Purpose::later_batch) stall(channel_bit(feed.channel.index));
        fail(pool.error());
    } else {
        lose(feed, pool.error(), purpose);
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
    feed.cursor.pass(1);
    feeds_.count_lost(1);
}

Cursor::Backlog SubscriberCore::backlog() noexcept {
    Cursor::Backlog total{feeds_.lost(), 0};
    if (fork_guard_.inherited()) return total;
    feeds_.update();
    constexpr int most_rounds = 16;
    for (int round = 0; round < most_rounds; ++round) {
        total = {feeds_.lost(), 0};
        const auto& active = feeds_.active();
        const bool current = std::all_of(active.begin(), active.end(), [&](const Feed* feed) {
            Cursor::Backlog one{};
            if (!feed->cursor.measure(one)) return false;
            total = {total.skipped + one.skipped, total.waiting + one.waiting};
            return true;
        });
        if (current) break;
        feeds_.reread();
    }
    return total;
}

std::size_t SubscriberCore::publisher_count() noexcept {
    if (fork_guard_.inherited()) return 0;
    feeds_.update();
    const auto& active = feeds_.active();
    return static_cast<std::size_t>(
        std::count_if(active.begin(), active.end(),
                      [](const Feed* feed) { return !feed->closed && !feed->withdrawn; }));
}

[[gnu::noinline]] Failure take(SubscriberCore& core, RawSample& out) noexcept {
    return core.take(out);
}

Failure begin_batch(SubscriberCore& core, std::size_t most, bool is_first,
                    RawBatch<const std::byte>& out) noexcept {
    return core.begin_batch(most, is_first, out);
}

void end_batch(SubscriberCore& core, std::size_t used) noexcept {
    core.end_batch(used);
}

void give_back(SubscriberCore& core, std::uint32_t pin) noexcept {
    core.give_back(pin);
}

std::uint64_t lost(SubscriberCore& core) noexcept {
    return core.backlog().skipped;
}

std::size_t unread(SubscriberCore& core) noexcept {
    return static_cast<std::size_t>(core.backlog().waiting);
}

std::size_t publisher_count(SubscriberCore& core) noexcept {
    return core.publisher_count();
}

const SampleType& last_type(const SubscriberCore& core) noexcept {
    return core.last_type();
}

Id id(const SubscriberCore& core) noexcept {
    return core.id();
}

void close_core(SubscriberCore* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
