#include "endpoint/subscriber_core.hpp"

#include <utility>

#include "base/guarded.hpp"
#include "platform/closing.hpp"

namespace floe::detail {
namespace {

/// Spares the first take its system calls. A pool that fails here is tried again then.
void map_pools_for(const Member& member, const SampleType& type) {
    for (const auto& segment : member.segments()) {
        const u32 pool = segment->choose_pool(Placement(type), type.payload.size);
        if (pool < segment->pool_count()) static_cast<void>(segment->pool(pool));
    }
}

}  // namespace

Result<Endpoint<SubscriberCore>> SubscriberCore::open(const std::shared_ptr<Member>& member,
                                                      const SubscriptionRequest& request,
                                                      const SubscriberOptions& options,
                                                      Opener opener) {
    Endpoint<SubscriberCore> core(new SubscriberCore(member, request, options));
    if (request.type != nullptr && !request.type->slice) map_pools_for(*member, *request.type);
    const auto subscription =
        member->with_registry([&](const Maker& maker) { return opener(maker, request); });
    if (!subscription) return subscription.error();
    core->subscription_ = *subscription;
    core->id_ = (*subscription)->description.id.load(relaxed);
    core->sources_.attach(*subscription);
    core->due_.store(deadline_after(options.deadline), relaxed);
    return core;
}

SubscriberCore::SubscriberCore(const std::shared_ptr<Member>& member,
                               const SubscriptionRequest& request, const SubscriberOptions& options)
    : max_held_(options.max_held),
      has_deadline_(options.deadline != forever),
      events_(request.address.pattern == Pattern::event),
      is_paced_(request.address.pattern == Pattern::topic && request.delivery.lossless),
      member_(member),
      sources_(*member, std::string(request.address.name), request.type, request.delivery),
      deadline_(options.deadline),
      due_(never),
      topic_(std::make_shared<const std::string>(request.address.name)),
      empty_(Errc::empty, "there is no sample to take; try again, or take with a timeout", nullptr),
      at_limit_(Errc::limit_reached,
                "the subscriber of topic '{s}' holds all the {0} samples that it may; release one, "
                "or raise max_held in its options (up to {1})",
                topic_, {max_held_, max_handles}) {}

void SubscriberCore::close() noexcept {
    if (birthmark_.inherited()) return;
    leave_wait_set();
    own_wait_set_.reset();
    if (subscription_) detail::close(member_->tables(), subscription_, Phase::closing);
    if (handles_.closed()) delete this;
}

SubscriberCore::~SubscriberCore() {
    if (!subscription_) return;
    subscription_.slot->tenancy.move(subscription_.tenancy.in(Phase::closing), Phase::closed);
}

inline void SubscriberCore::give_back(u32 pin) noexcept {
    if (birthmark_.inherited()) return;
    subscription_->pins[pin].store(0, release);  // Pairs with `for_each_pin` and `find_pin`.
    if (handles_.returned([this] { wake_own_waiter(); })) {
        close_safely([](void* last) { delete static_cast<SubscriberCore*>(last); }, this);
    }
}

void SubscriberCore::wake_own_waiter() noexcept {
    ring(member_->tables(), subscription_);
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
inline void SubscriberCore::look_ahead(const Source& source, u64 sequence) noexcept {
    const auto fetch = [&](u64 later) {
        const Descriptor ahead = source.cursor.channel().descriptor(sequence + later);
        if (ahead.holds(sequence + later)) __builtin_prefetch(source.locate(ahead.chunk()));
        return ahead.holds(sequence + later);
    };
    if (fetch(Pacer::distance) || !is_paced_ || &source != sources_.sole() ||
        !pacer_.on_heels(sequence)) {
        return;
    }
    for (u64 later = 1; later <= Pacer::distance && fetch(later);) ++later;
}

/// Takes the sample that `look` saw, from a chunk that the source's view knows.
[[gnu::always_inline]] inline SubscriberCore::Outcome SubscriberCore::take_known(
    Source& source, Descriptor next, Purpose purpose, RawSample& out) noexcept {
    Cursor& cursor = source.cursor;
    const u32 index = next.chunk().index();
    const std::byte* header = source.view.header(index);
    const std::byte* payload = header + source.view.payload_offset();
    __builtin_prefetch(payload);
    const u64 sequence = cursor.position();
    // A wait set that has seen the last pin set is waiting to hear that it is free again.
    if (!cursor.hold(subscription_->pins[pin_])) {
        wake_own_waiter();
        return Outcome::again;
    }

    const Pool& pool = *source.view.pool();
    u64 size = source.fixed_size != 0 ? source.fixed_size : next.size();
    if (size == Descriptor::huge && source.fixed_size == 0)
        size = pool.header(index).size.load(relaxed);
    if (size > source.view.most_bytes()) {
        subscription_->pins[pin_].store(0, release);
        wake_own_waiter();
        return reject(source, purpose);
    }
    if (purpose == Purpose::sample) cursor.pass(1);
    handles_.issued();
    last_source_ = &source;
    out = {
        this,
        payload,
        header,
        static_cast<std::size_t>(size),
        source.header_size,
        pin_,
        sequence - source.first,
        source.origin,
        source.publisher,
        source.timestamps ? static_cast<std::int64_t>(pool.header(index).time.load(relaxed)) : 0};
    if (std::exchange(source.expected, nullptr) == nullptr) look_ahead(source, sequence);
    return Outcome::taken;
}

/// All but the common cases come out as `unusual`, with nothing done.
[[gnu::always_inline]] inline SubscriberCore::Outcome SubscriberCore::take_usual(
    Source& source, Purpose purpose, RawSample& out) noexcept {
    const Cursor& cursor = source.cursor;
    // So that these cache misses overlap with the ring's, instead of following it.
    if (source.expected != nullptr) __builtin_prefetch(source.expected);
    __builtin_prefetch(&subscription_->pins[pin_], 1);
    cursor.warm();

    Descriptor next(0);
    const Cursor::Sight sight = cursor.look(next);
    if (sight == Cursor::Sight::nothing) {
        if (source.expected == nullptr && next.forecasts(cursor.position())) {
            source.expected = source.locate(next.chunk());
        }
        return Outcome::nothing;
    }
    if (sight == Cursor::Sight::behind || cursor.is_overrun() || !source.view.knows(next.chunk())) {
        return Outcome::unusual;
    }
    return take_known(source, next, purpose, out);
}

SubscriberCore::Outcome SubscriberCore::take_from(Source& source, Purpose purpose,
                                                  RawSample& out) noexcept {
    if (const Outcome outcome = take_usual(source, purpose, out); outcome != Outcome::unusual)
        return outcome;
    Descriptor next(0);
    // Not asked again whether it is overrun, or a fast publisher could keep it here.
    if ((source.cursor.look(next) == Cursor::Sight::behind || source.cursor.is_overrun()) &&
        !catch_up(source)) {
        return Outcome::again;
    }
    const Cursor::Sight sight = source.cursor.look(next);
    if (sight == Cursor::Sight::nothing) return Outcome::nothing;
    if (sight == Cursor::Sight::behind) return Outcome::again;
    if (events_) return take_event(source, next, out);

    if (const ChunkRef chunk = next.chunk(); !source.view.knows(chunk)) {
        if (chunk.pool() >= source.segment->pool_count()) return reject(source, purpose);
        const Pool* pool = source.view.pool();
        if (pool == nullptr || pool->number() != chunk.pool()) {
            if (!open_pool(source, chunk, purpose)) return Outcome::failed;
            // Even an empty slice needs room for its header.
            if (!source.placement.fits(source.view.pool()->geometry(), 0)) {
                source.view = {};
                return reject(source, purpose);
            }
        }
        if (!source.view.learn(chunk)) return reject(source, purpose);
    }
    return take_known(source, next, purpose, out);
}

/// An event is all in its descriptor, and needs no pin. Its id comes out as the sequence.
SubscriberCore::Outcome SubscriberCore::take_event(Source& source, Descriptor event,
                                                   RawSample& out) noexcept {
    source.cursor.skip(1);
    out.sequence = event.event_id();
    out.origin = source.origin;
    return Outcome::taken;
}

[[gnu::always_inline]] inline Failure SubscriberCore::take(RawSample& out) noexcept {
    if (birthmark_.inherited()) return &inherited_handle();
    Source* sole = sources_.sole();
    if (sole != nullptr && is_plain_ && !sources_.is_outdated() &&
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
        sources_.update();
        Outcome outcome = Outcome::nothing;
        for (auto left = sources_.eligible(); left != 0 && outcome == Outcome::nothing; --left) {
            Source& source = sources_.next_in_turn();
            outcome = take_from(source, purpose, out);
            if (outcome == Outcome::nothing && source.closed) {
                sources_.retire(source);
                outcome = Outcome::again;
            }
        }
        if (outcome == Outcome::taken) {
            if (has_deadline_) due_.store(deadline_after(deadline_), relaxed);
            return nullptr;
        }
        if (outcome == Outcome::failed) return &*error_;
        if (outcome == Outcome::again) continue;
        if (!is_plain_ || sources_.has_problems()) return found_nothing(purpose);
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
    if (birthmark_.inherited()) return &inherited_handle();
    RawSample first;
    const Purpose purpose = is_first ? Purpose::first_batch : Purpose::later_batch;
    if (const Failure failure = take_in_turn(purpose, first)) return failure;
    const Source& source = *last_source_;
    batch_pin_ = first.pin;
    out.headers[0] = first.header;
    out.payload_offset = static_cast<std::size_t>(source.view.payload_offset());
    std::size_t count = 1;
    for (most = std::min(most, out.capacity); count < most; ++count) {
        const ChunkRef chunk = source.cursor.peek(count);
        if (!source.view.knows(chunk)) break;
        out.headers[count] = source.view.header(chunk.index());
        __builtin_prefetch(out.headers[count] + out.payload_offset);
    }
    out.count = count;
    return nullptr;
}

void SubscriberCore::end_batch(std::size_t used) noexcept {
    if (used != 0 && !birthmark_.inherited()) last_source_->cursor.pass(used);
    give_back(batch_pin_);
}

bool SubscriberCore::catch_up(Source& source) noexcept {
    Cursor::Backlog backlog{};
    if (!source.cursor.measure(backlog)) {
        // Whoever took the link away may have died before saying so.
        sources_.reread();
        return false;
    }
    source.cursor.skip(backlog.skipped);
    sources_.count_lost(backlog.skipped);
    return true;
}

bool SubscriberCore::open_pool(Source& source, ChunkRef chunk, Purpose purpose) noexcept {
    const auto pool = guarded([&] { return source.segment->pool(chunk.pool()); });
    if (pool) {
        source.view = PoolView(**pool, source.placement);
        stalled_.store(0, relaxed);
        return true;
    }
    // Descriptors and memory may come back. For any other cause, keeping the sample would hold up
    // its publisher for ever.
    const Errc cause = pool.error().code();
    if (cause == Errc::limit_reached || cause == Errc::out_of_memory) {
        if (purpose != Purpose::later_batch) stall(channel_bit(source.channel.index));
        fail(pool.error());
    } else {
        lose(source, pool.error(), purpose);
    }
    return false;
}

SubscriberCore::Outcome SubscriberCore::reject(Source& source, Purpose purpose) noexcept {
    lose(source,
         {Errc::corrupted,
          "something has overwritten a sample of topic '{s}', which counts as lost; look for a "
          "stray write to shared memory",
          topic_},
         purpose);
    return Outcome::failed;
}

/// Skips a sample that can never be taken, so that those after it still can.
void SubscriberCore::lose(Source& source, const Error& why, Purpose purpose) noexcept {
    fail(why);
    if (purpose == Purpose::later_batch) return;
    source.cursor.pass(1);
    sources_.count_lost(1);
}

Cursor::Backlog SubscriberCore::backlog() noexcept {
    Cursor::Backlog total{sources_.lost(), 0};
    if (birthmark_.inherited()) return total;
    sources_.update();
    constexpr int most_rounds = 16;
    for (int round = 0; round < most_rounds; ++round) {
        total = {sources_.lost(), 0};
        const auto& active = sources_.active();
        const bool current = std::all_of(active.begin(), active.end(), [&](const Source* source) {
            Cursor::Backlog one{};
            if (!source->cursor.measure(one)) return false;
            total = {total.skipped + one.skipped, total.waiting + one.waiting};
            return true;
        });
        if (current) break;
        sources_.reread();
    }
    return total;
}

std::size_t SubscriberCore::publisher_count() noexcept {
    if (birthmark_.inherited()) return 0;
    sources_.update();
    const auto& active = sources_.active();
    return static_cast<std::size_t>(
        std::count_if(active.begin(), active.end(),
                      [](const Source* source) { return !source->closed && !source->withdrawn; }));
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
