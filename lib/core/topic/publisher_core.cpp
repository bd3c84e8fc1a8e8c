#include "core/topic/publisher_core.hpp"

#include "platform/closing.hpp"

namespace floe::detail {
namespace {

void stamp_time(ChunkHeader& header) noexcept {
    const std::chrono::nanoseconds now = Clock::now().time_since_epoch();
    header.time.store(static_cast<u64>(now.count()), relaxed);
}

}  // namespace

Result<Endpoint<PublisherCore>> PublisherCore::make(
    const std::shared_ptr<ParticipantCore>& participant, const std::string& topic,
    const SampleType& type, bool untyped, const PublisherOptions& options) {
    const auto segment = choose_segment(*participant, topic, options.segment);
    if (!segment) return segment.error();
    Endpoint<PublisherCore> core(
        new PublisherCore(participant, topic, type, untyped, options, *segment));
    if (!type.slice) {
        const u64 count = untyped ? std::min<u64>(type.payload.size, SIZE_MAX) : 1;
        const Failure failure = core->prepare(static_cast<std::size_t>(count));
        if (failure != nullptr) return *failure;
    }
    return core;
}

void PublisherCore::bind(const Channel& channel) noexcept {
    writer_.emplace(participant_->tables(), channel);
    touch_ring(*channel.entry);
    id_ = channel->description.id.load(relaxed);
    is_leased_ = channel.tenancy.is_adopted();
}

PublisherCore::PublisherCore(const std::shared_ptr<ParticipantCore>& participant,
                             const std::string& topic, const SampleType& type, bool untyped,
                             const PublisherOptions& options, u32 segment)
    : placement_(type),
      max_loans_(options.max_loans),
      header_size_(static_cast<u32>(type.header.size)),
      slice_(type.slice),
      untyped_(untyped),
      timestamps_(options.timestamps),
      offered_(options.offered),
      element_size_(type.payload.size),
      participant_(participant),
      supply_(*participant, segment, topic),
      max_block_(options.max_block),
      topic_(std::make_shared<const std::string>(topic)) {}

void PublisherCore::close() noexcept {
    if (fork_guard_.inherited()) return;
    if (writer_) close_own(participant_->tables(), writer_->channel(), Phase::closing);
    if (handles_.closed()) delete this;
}

PublisherCore::~PublisherCore() {
    if (!writer_) return;
    const Channel& channel = writer_->channel();
    channel.slot->tenancy.move(channel.tenancy.in(Phase::closing), Phase::closed);
}

[[gnu::always_inline]] inline Failure PublisherCore::loan(std::size_t count,
                                                          RawLoan& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    if (count != count_ || cache_ == nullptr) {
        if (const Failure failure = prepare(count)) return failure;
    }
    u32 index = 0;
    if (loans_ == max_loans_ || !cache_->claim(writer_->loan_stamp(), index)) {
        if (const Failure failure = claim_slowly(index)) return failure;
    }
    ++loans_;
    handles_.issued();
    std::byte* header = view_.header(index);
    out = {this,         header + view_.payload_offset(), header, bytes_,
           header_size_, view_.chunk(index).bits()};
    return nullptr;
}

Failure PublisherCore::prepare(std::size_t count) noexcept {
    u64 bytes = count;
    if (untyped_) {
        if (const Failure failure = check_size(bytes)) return failure;
    } else if (__builtin_mul_overflow(u64{count}, element_size_, &bytes)) {
        bytes = ~u64{0};
    }
    const u32 pool = supply_.segment().choose_pool(placement_, bytes);
    if (pool == supply_.segment().pool_count()) return fail(supply_.too_large(placement_, bytes));
    if (supply_.cache(pool) == nullptr) {
        if (const auto opened = supply_.open(pool); !opened) return fail(opened.error());
    }
    cache_ = supply_.cache(pool);
    view_ = PoolView(cache_->pool(), placement_);
    count_ = count;
    bytes_ = static_cast<std::size_t>(bytes);
    return nullptr;
}

Failure PublisherCore::check_size(u64 bytes) noexcept {
    if (slice_ ? bytes % element_size_ == 0 : bytes == element_size_) return nullptr;
    return fail(
        {Errc::invalid_argument,
         "a payload of {0} bytes cannot be of the type of topic '{s}'; make it {p} {1} bytes",
         topic_,
         {bytes, element_size_},
         slice_ ? "a multiple of" : "exactly"});
}

Failure PublisherCore::claim_slowly(u32& index) noexcept {
    collect_dropped();
    if (loans_ == max_loans_) {
        return fail({Errc::limit_reached,
                     "the publisher of topic '{s}' has all its {0} loans out; publish or drop one, "
                     "or raise max_loans in its options (up to {1})",
                     topic_,
                     {max_loans_, max_handles}});
    }
    const auto found = supply_.search(*cache_, *writer_);
    if (!found) return fail(found.error());
    index = *found;
    return nullptr;
}

void PublisherCore::collect_dropped() noexcept {
    dropped_.consume_all([this](u32 bits) {
        const ChunkRef chunk(bits);
        supply_.cache(chunk.pool())->dropped(chunk.index());
        --loans_;
    });
}

void PublisherCore::give_back(ChunkRef chunk) noexcept {
    if (fork_guard_.inherited()) return;
    // Freed here, so that others can have it even if the publisher never loans again.
    supply_.cache(chunk.pool())->pool().header(chunk.index()).drop();
    dropped_.bounded_push(chunk.bits());
    if (is_leased_) end_lease();
    if (handles_.returned()) {
        close_safely([](void* last) { delete static_cast<PublisherCore*>(last); }, this);
    }
}

[[gnu::always_inline]] inline Failure PublisherCore::publish(const RawLoan& loan) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    if (loan.core != this) return foreign_loan();
    if (untyped_) {
        if (const Failure failure = check_size(loan.size)) return failure;
    }
    if (const Failure failure = make_room(max_block_)) return failure;
    const ChunkRef chunk(loan.chunk);
    ChunkCache& cache = *supply_.cache(chunk.pool());
    if (timestamps_) stamp_time(cache.pool().header(chunk.index()));
    --loans_;
    handles_.consumed();
    cache.commit(*writer_, chunk.index(), loan.size);
    cache.hand_over(*writer_);
    if (writer_->is_streaming() && !cache_->is_empty()) {
        __builtin_prefetch(view_.payload(cache_->next(5)), 1);
    }
    return nullptr;
}

Failure PublisherCore::foreign_loan() noexcept {
    return fail({Errc::invalid_argument,
                 "the publisher of topic '{s}' was given a loan that is empty or another "
                 "publisher's; publish each loan once, where it was loaned",
                 topic_});
}

Failure PublisherCore::begin_batch(std::size_t most, bool is_first,
                                   RawBatch<std::byte>& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    if (is_first) batch_patience_ = max_block_;
    most = std::min(most, out.capacity);
    if (writer_->room() < most) writer_->refresh();
    if (!writer_->has_room() || !offered_) {
        if (const Failure failure = wait_for_room(batch_patience_)) return failure;
    }
    most = static_cast<std::size_t>(std::min<u64>(most, writer_->room()));
    if (!cache_->claim(writer_->loan_stamp(), batch_[0])) {
        collect_dropped();
        const auto found = supply_.search(*cache_, *writer_);
        if (!found) return fail(found.error());
        batch_[0] = *found;
    }
    // Only the first chunk is worth a search. Each claim would wait for a store that misses the
    // cache, so the claims come first, and only ask for the lines.
    batch_size_ = 0;
    do {
        out.headers[batch_size_] = view_.header(batch_[batch_size_]);
        __builtin_prefetch(out.headers[batch_size_] + view_.payload_offset(), 1);
    } while (++batch_size_ < most && cache_->claim(writer_->loan_stamp(), batch_[batch_size_]));
    writer_->prefetch_ring(batch_size_);
    out.count = batch_size_;
    out.payload_offset = static_cast<std::size_t>(view_.payload_offset());
    return nullptr;
}

void PublisherCore::end_batch(std::size_t filled) noexcept {
    if (fork_guard_.inherited()) return;
    const Pool& pool = cache_->pool();
    for (std::size_t at = 0; at < filled; ++at) {
        if (timestamps_) stamp_time(pool.header(batch_[at]));
        cache_->commit(*writer_, batch_[at], bytes_);
    }
    for (std::size_t at = filled; at < batch_size_; ++at) {
        pool.header(batch_[at]).drop();
        cache_->dropped(batch_[at]);
    }
    if (filled != 0) cache_->hand_over(*writer_);
}

void PublisherCore::set_offered(bool offered) noexcept {
    if (fork_guard_.inherited() || offered == offered_) return;
    offered_ = offered;
    channel()->withdrawn.store(offered ? 0 : 1, release);
    tell_peers(participant_->tables(), channel());
}

std::size_t PublisherCore::subscriber_count() const noexcept {
    std::size_t count = 0;
    if (fork_guard_.inherited()) return count;
    participant_->tables().for_each_reader(writer_->channel(), [&](const Reader& reader) {
        if (reader.subscription.tenancy.is_open()) ++count;
    });
    return count;
}

Failure loan(PublisherCore& core, std::size_t count, RawLoan& out) noexcept {
    return core.loan(count, out);
}

Failure publish(PublisherCore& core, const RawLoan& loan) noexcept {
    return core.publish(loan);
}

Failure begin_batch(PublisherCore& core, std::size_t most, bool is_first,
                    RawBatch<std::byte>& out) noexcept {
    return core.begin_batch(most, is_first, out);
}

void end_batch(PublisherCore& core, std::size_t filled) noexcept {
    core.end_batch(filled);
}

void give_back(const RawLoan& loan) noexcept {
    loan.core->give_back(ChunkRef(loan.chunk));
}

std::size_t subscriber_count(const PublisherCore& core) noexcept {
    return core.subscriber_count();
}

void set_offered(PublisherCore& core, bool offered) noexcept {
    core.set_offered(offered);
}

bool is_offered(const PublisherCore& core) noexcept {
    return core.is_offered();
}

Id id(const PublisherCore& core) noexcept {
    return core.id();
}

void close_core(PublisherCore* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
