#pragma once

#include <boost/lockfree/stack.hpp>
#include <functional>
#include <optional>

#include "core/topic/chunk_supply.hpp"
#include "core/topic/handle_count.hpp"
#include "core/topic/small_buffers.hpp"
#include "floe/detail/core.hpp"
#include "pool/pool_view.hpp"

namespace floe::detail {

/// A publisher of any type. It deletes itself when it is closed and its last loan is back.
///
/// A loan that fits a ring slot is a private buffer, which `publish` copies there. Any other is a
/// chunk. `RawLoan::place` is the buffer's index, or the chunk's `ChunkRef`.
class PublisherCore {
public:
    /// Runs, on any thread, when a loan is given back unpublished.
    using OnDrop = void (*)(const Registry&, const Channel&);

    /// One that has no channel yet. An `untyped` one counts payloads in bytes.
    [[gnu::cold]] static Result<Endpoint<PublisherCore>> make(
        const std::shared_ptr<ParticipantCore>& participant, const Address& address,
        const SampleType& type, bool untyped, const PublisherOptions& options);
    /// Gives it its channel, once. If that cannot be used, it is closed.
    [[gnu::cold]] Result<void> bind(const Channel& channel, OnDrop on_drop = nullptr);

    Failure loan(std::size_t count, RawLoan& out) noexcept;
    Failure publish(const RawLoan& loan) noexcept;
    Failure republish(const RawLoan& loan, std::int64_t original_time) noexcept;
    /// Whether `publish` is sure not to wait.
    bool has_room() const noexcept { return writer_->has_room() && offered_; }
    /// Waits as `publish` would, but for no longer than `patience`. It also succeeds, with no room,
    /// once `is_moot()`.
    Failure wait_for_room(std::chrono::nanoseconds& patience,
                          const std::function<bool()>& is_moot = {}) noexcept;
    /// For a type of fixed size.
    Failure begin_batch(std::size_t most, bool is_first, RawBatch<std::byte>& out) noexcept;
    void end_batch(const RawBatch<std::byte>& batch, std::size_t filled) noexcept;
    /// From any thread.
    void give_back(u32 place) noexcept;
    [[gnu::cold]] void close() noexcept;

    std::size_t subscriber_count() const noexcept;
    [[gnu::cold]] Result<void> wait_for_subscribers(std::size_t count, Timeout timeout) noexcept;
    void set_offered(bool offered) noexcept;
    bool is_offered() const noexcept { return offered_; }
    Id id() const noexcept { return id_; }
    u32 segment() const noexcept { return supply_.segment_index(); }
    const Channel& channel() const noexcept { return writer_->channel(); }

private:
    [[gnu::cold]] PublisherCore(const std::shared_ptr<ParticipantCore>& participant,
                                const Address& address, const SampleType& type, bool untyped,
                                const PublisherOptions& options, u32 segment);
    [[gnu::cold]] ~PublisherCore();

    static bool is_buffer(u32 place) noexcept { return place < max_handles; }
    /// For the sample at the head, just before its commit.
    u64 time() noexcept { return writer_->is_timed() ? stamp() : 0; }
    [[gnu::noinline]] u64 stamp() noexcept;

    [[gnu::cold, gnu::noinline]] Failure fail(const Error& error) noexcept {
        return &error_.emplace(error);
    }
    [[gnu::noinline]] Failure prepare(std::size_t count) noexcept;
    [[gnu::noinline]] Failure loan_near_limit(RawLoan& out) noexcept;
    Failure lend(RawLoan& out) noexcept;
    Failure claim(u32& index, std::byte*& extent) noexcept;
    [[gnu::noinline]] Failure claim_slowly(u32& index) noexcept;
    [[gnu::cold, gnu::noinline]] Failure map(u32 index, std::byte*& extent) noexcept;
    void use(u32 pool) noexcept;
    void prefetch(u32 index) const noexcept;
    [[gnu::cold, gnu::noinline]] Failure foreign_loan() noexcept;
    Failure loan_chunk(RawLoan& out) noexcept;
    void publish_chunk(const RawLoan& loan) noexcept;
    Failure begin_chunks(std::size_t most, RawBatch<std::byte>& out) noexcept;
    Failure check_size(u64 bytes) noexcept;
    [[gnu::noinline]] Failure make_room() noexcept;
    Failure outwait_slowest(Deadline deadline, const std::function<bool()>& is_moot) noexcept;
    void collect_dropped() noexcept;

    ForkGuard fork_guard_;
    std::optional<Writer> writer_;

    // What the last loan chose, which the next of that size reuses.
    std::optional<std::size_t> count_;
    std::size_t bytes_ = 0;
    ChunkCache* cache_ = nullptr;  ///< Null for a buffer.
    u32 first_pool_ = 0;           ///< Of those that fit best.

    u32 loans_ = 0;  ///< Includes those in `dropped_`.
    u32 max_loans_;
    u32 header_size_;
    bool slice_;
    bool variable_;
    bool untyped_;  ///< Whether loans are counted in bytes, as those with parts always are.
    bool replays_;
    bool offered_;
    HandleCount handles_;

    u32 ring_capacity_;
    u32 slot_capacity_;  ///< What a sample may take of that. 0 if every sample takes a chunk.
    u64 small_offset_;   ///< From a small sample's user header to its payload.
    SmallBuffers buffers_;
    u32 free_buffer_count_ = 0;
    std::array<u8, max_handles> free_buffers_{};

    PoolView view_;  ///< Of `cache_`'s pool.
    Placement placement_;
    u64 element_size_;
    std::shared_ptr<ParticipantCore> participant_;
    ChunkSupply supply_;
    OnDrop on_drop_ = nullptr;
    std::chrono::nanoseconds max_block_;
    Id id_ = 0;
    u64 original_ = 0;  ///< As a slot has it, during `republish`.
    Error::Subject topic_;
    std::optional<Error> error_;
    std::array<u32, RawBatch<std::byte>::capacity> batch_{};  ///< Its chunks.
    std::chrono::nanoseconds batch_patience_{};  ///< What this call has left of `max_block_`.
    boost::lockfree::stack<u32, boost::lockfree::capacity<max_handles>> dropped_;
};

}  // namespace floe::detail
