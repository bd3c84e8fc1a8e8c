#include "core/topic/publisher_core.hpp"

#include "platform/closing.hpp"

namespace floe::detail {

u64 PublisherCore::stamp() noexcept {
    if (replays_) writer_->set_original_time(original_);
    return publishing_time();
}

[[gnu::always_inline]] inline Failure PublisherCore::lend(RawLoan& out) noexcept {
    if (cache_ != nullptr) return loan_chunk(out);

    const u32 buffer = free_buffers_[--free_buffer_count_];
    std::byte* payload = buffers_.payload(buffer);
    out = {this, payload, payload - small_offset_, bytes_, header_size_, buffer};
    ++loans_;
    handles_.issued();
    return nullptr;
}

[[gnu::always_inline]] inline Failure PublisherCore::loan(std::size_t count,
                                                          RawLoan& out) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    if (count != count_) {
        if (const Failure failure = prepare(count)) return failure;
    }
    return loans_ + 1 < max_loans_ ? lend(out) : loan_near_limit(out);
}

[[gnu::always_inline]] inline Failure PublisherCore::publish(const RawLoan& loan) noexcept {
    if (fork_guard_.inherited()) return &inherited_handle();
    if (loan.core != this) return foreign_loan();
    // The size of the last loan has been checked.
    if (untyped_ && loan.size != bytes_) {
        if (const Failure failure = check_size(loan.size)) return failure;
    }
    if (const Failure failure = has_room() ? nullptr : make_room()) return failure;

    writer_->draw_ticket();
    if (is_buffer(loan.place)) {
        writer_->commit(loan.header, small_offset_ + loan.size, loan.size, time());
        free_buffers_[free_buffer_count_++] = static_cast<u8>(loan.place);
        writer_->wake();
    } else {
        publish_chunk(loan);
    }
    --loans_;
    handles_.consumed();
    return nullptr;
}

[[gnu::always_inline]] inline Failure PublisherCore::claim(u32& index,
                                                           std::byte*& extent) noexcept {
    if (supply_.is_outdated() || !cache_->claim(writer_->loan_stamp(), index)) {
        if (const Failure failure = claim_slowly(index)) return failure;
    }
    extent = view_.extent_of(index);
    return extent != nullptr ? nullptr : map(index, extent);
}

inline void PublisherCore::prefetch(u32 index) const noexcept {
    if (std::byte* extent = view_.extent_of(index))
        __builtin_prefetch(view_.payload(extent, index), 1);
}

Failure PublisherCore::loan_chunk(RawLoan& out) noexcept {
    u32 index = 0;
    std::byte* extent = nullptr;
    if (const Failure failure = claim(index, extent)) return failure;
    out = {this,         view_.payload(extent, index), view_.user_header(extent, index), bytes_,
           header_size_, view_.chunk(index).bits()};
    ++loans_;
    handles_.issued();
    return nullptr;
}

void PublisherCore::publish_chunk(const RawLoan& loan) noexcept {
    const ChunkRef chunk(loan.place);
    ChunkCache& cache = *supply_.cache(chunk.pool());
    cache.commit(*writer_, chunk.index(), loan.size, time());
    cache.hand_over(*writer_);
    // Fetching ahead pays only in a stream: it delays a hand-over that the reader is waiting for.
    if (writer_->is_streaming() && &cache == cache_ && !cache.is_empty()) prefetch(cache.next(5));
}

/// Chooses between a buffer and a pool for loans of `count` elements.
Failure PublisherCore::prepare(std::size_t count) noexcept {
    u64 bytes = count;
    if (untyped_) {
        if (const Failure failure = check_size(bytes)) return failure;
    } else if (__builtin_mul_overflow(u64{count}, element_size_, &bytes)) {
        bytes = ~u64{0};
    }
    // Asked of a small sample too, so that no size is refused only where a segment has groups.
    u32 pool = supply_.choose_pool(placement_, bytes);
    if (pool == Segment::no_pool) {
        count_.reset();  // The supply is up to date now, and the last choice may not be.
        return fail(supply_.too_large(placement_, bytes));
    }
    const bool is_small = slot_capacity_ != 0 && small_offset_ + bytes <= slot_capacity_;
    if (!is_small && supply_.cache(pool) == nullptr) {
        const auto opened = supply_.open_fitting(pool, placement_, bytes);
        if (!opened) return fail(opened.error());
        pool = *opened;
    }
    if (is_small) {
        cache_ = nullptr;
    } else if (cache_ == nullptr ||
               view_.pool()->geometry().size() != supply_.segment().geometry(pool).size()) {
        use(pool);
    }
    first_pool_ = pool;
    count_ = count;
    bytes_ = static_cast<std::size_t>(bytes);
    return nullptr;
}

void PublisherCore::use(u32 pool) noexcept {
    cache_ = supply_.cache(pool);
    view_ = PoolView(*supply_.segment().mapped(pool), placement_);
}

Failure PublisherCore::check_size(u64 bytes) noexcept {
    if (variable_) {
        if (bytes >= element_size_ && bytes <= max_variable_size) return nullptr;
        return fail(
            {bytes < element_size_ ? Errc::invalid_argument : Errc::too_large,
             "a payload of {0} bytes cannot be of the type of topic '{s}', which has parts; "
             "make it from {1} bytes to below 4 GiB",
             topic_,
             {bytes, element_size_}});
    }
    if (slice_ ? bytes % element_size_ == 0 : bytes == element_size_) return nullptr;
    return fail(
        {Errc::invalid_argument,
         "a payload of {0} bytes cannot be of the type of topic '{s}'; make it {p} {1} bytes",
         topic_,
         {bytes, element_size_},
         slice_ ? "a multiple of" : "exactly"});
}

/// For what may be its last loan, or one too many. Inspectors are told of both.
Failure PublisherCore::loan_near_limit(RawLoan& out) noexcept {
    if (!dropped_.empty()) collect_dropped();
    if (loans_ == max_loans_) {
        channel()->refused_loans.fetch_add(1, relaxed);
        return fail(
            {Errc::limit_reached,
             "the publisher of topic '{s}' has all its {0} loans out; publish or drop one, or "
             "raise max_loans in its options (up to {1})",
             topic_,
             {max_loans_, max_handles}});
    }
    const Failure failure = lend(out);
    if (loans_ == max_loans_) channel()->all_loaned_at.store(writer_->head(), relaxed);
    return failure;
}

Failure PublisherCore::republish(const RawLoan& loan, std::int64_t original_time) noexcept {
    if (!replays_) {
        return fail({Errc::invalid_argument,
                     "the publisher of topic '{s}' has no room for original times; set replays in "
                     "its options",
                     topic_});
    }
    original_ = static_cast<u64>(original_time) + 1;
    const Failure failure = detail::publish(*this, loan);
    original_ = 0;
    return failure;
}

Failure PublisherCore::claim_slowly(u32& index) noexcept {
    collect_dropped();
    // A pool that fits better may have been added. If that cannot be opened, the old one serves.
    if (supply_.is_outdated())
        prepare(untyped_ ? bytes_ : static_cast<std::size_t>(bytes_ / element_size_));
    const auto found = supply_.search(first_pool_, *writer_);
    if (!found) return fail(found.error());
    if (found->pool() != cache_->pool().number()) use(found->pool());
    // A larger chunk than it needs is for this loan only.
    if (view_.pool()->geometry().size() != supply_.segment().geometry(first_pool_).size())
        count_.reset();
    index = found->index();
    if (const auto next = cache_->next_victim()) prefetch(*next);
    return nullptr;
}

Failure PublisherCore::map(u32 index, std::byte*& extent) noexcept {
    const auto mapped = participant_->map_extent(*view_.pool(), index);
    if (!mapped) {
        cache_->drop(index);
        return fail(mapped.error());
    }
    extent = *mapped;
    return nullptr;
}

void PublisherCore::collect_dropped() noexcept {
    dropped_.consume_all([this](u32 place) {
        if (const ChunkRef chunk(place); is_buffer(place)) {
            free_buffers_[free_buffer_count_++] = static_cast<u8>(place);
        } else {
            supply_.cache(chunk.pool())->dropped(chunk.index());
        }
        --loans_;
    });
}

void PublisherCore::give_back(u32 place) noexcept {
    if (fork_guard_.inherited()) return;
    // A chunk is freed here, so that others can have it even if the publisher never loans again.
    if (const ChunkRef chunk(place); !is_buffer(place)) {
        supply_.cache(chunk.pool())->pool().header(chunk.index()).drop();
    }
    dropped_.bounded_push(place);
    if (channel()->all_loaned_at.load(relaxed) != 0) channel()->all_loaned_at.store(0, relaxed);
    if (on_drop_ != nullptr) on_drop_(participant_->registry(), channel());
    if (handles_.returned()) {
        close_safely([](void* last) { delete static_cast<PublisherCore*>(last); }, this);
    }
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
    if (writer_->room() < most && writer_->is_streaming()) writer_->refresh();
    if (!has_room()) {
        if (const Failure failure = wait_for_room(batch_patience_)) return failure;
    }
    most = static_cast<std::size_t>(std::min<u64>(most, writer_->room()));
    if (cache_ != nullptr) return begin_chunks(most, out);

    const auto stride = static_cast<std::size_t>(
        align_up(small_offset_ + bytes_, std::max<u64>(placement_.alignment(), sizeof(u64))));
    out.count = std::min(most, sizeof out.copies / stride);
    std::memset(out.copies, 0, out.count * stride);  // So that no byte of the stack is published.
    for (std::size_t at = 0; at < out.count; ++at) {
        std::byte* start = out.copies + at * stride;
        out.samples[at] = {start, start + small_offset_};
    }
    return nullptr;
}

Failure PublisherCore::begin_chunks(std::size_t most, RawBatch<std::byte>& out) noexcept {
    std::byte* extent = nullptr;
    if (const Failure failure = claim(batch_[0], extent)) return failure;
    // Only the first chunk is worth a search or a mapping. Each claim would wait for a store that
    // misses the cache, so the claims come first, and only ask for the lines.
    for (out.count = 0; extent != nullptr;) {
        const u32 index = batch_[out.count];
        out.samples[out.count] = {view_.user_header(extent, index), view_.payload(extent, index)};
        __builtin_prefetch(out.samples[out.count].payload, 1);
        if (++out.count == most || !cache_->claim(writer_->loan_stamp(), batch_[out.count])) break;
        extent = view_.extent_of(batch_[out.count]);
        if (extent == nullptr) cache_->drop(batch_[out.count]);
    }
    return nullptr;
}

void PublisherCore::end_batch(const RawBatch<std::byte>& batch, std::size_t filled) noexcept {
    if (fork_guard_.inherited()) return;
    writer_->draw_ticket();
    if (cache_ == nullptr) {
        for (std::size_t at = 0; at < filled; ++at) {
            writer_->commit(batch.samples[at].header, small_offset_ + bytes_, bytes_, time());
        }
        return writer_->wake();
    }
    for (std::size_t at = 0; at < filled; ++at)
        cache_->commit(*writer_, batch_[at], bytes_, time());
    for (std::size_t at = filled; at < batch.count; ++at) cache_->drop(batch_[at]);
    if (filled != 0) cache_->hand_over(*writer_);
}

Failure loan(PublisherCore& core, std::size_t count, RawLoan& out) noexcept {
    return core.loan(count, out);
}

Failure publish(PublisherCore& core, const RawLoan& loan) noexcept {
    return core.publish(loan);
}

Failure republish(PublisherCore& core, const RawLoan& loan, std::int64_t original_time) noexcept {
    return core.republish(loan, original_time);
}

Failure begin_batch(PublisherCore& core, std::size_t most, bool is_first,
                    RawBatch<std::byte>& out) noexcept {
    return core.begin_batch(most, is_first, out);
}

void end_batch(PublisherCore& core, const RawBatch<std::byte>& batch, std::size_t filled) noexcept {
    core.end_batch(batch, filled);
}

void give_back(const RawLoan& loan) noexcept {
    loan.core->give_back(loan.place);
}

}  // namespace floe::detail
