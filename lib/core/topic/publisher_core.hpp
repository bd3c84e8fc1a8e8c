#pragma once

#include <boost/lockfree/stack.hpp>
#include <optional>

#include "core/topic/chunk_supply.hpp"
#include "core/topic/handle_count.hpp"
#include "floe/detail/core.hpp"
#include "pool/pool_view.hpp"

namespace floe::detail {

/// A publisher of any type. It deletes itself when it is closed and its last loan is back.
class PublisherCore {
public:
    /// One that has no channel yet. An `untyped` one counts payloads in bytes.
    [[gnu::cold]] static Result<Endpoint<PublisherCore>> make(
        const std::shared_ptr<ParticipantCore>& participant, const std::string& topic,
        const SampleType& type, bool untyped, const PublisherOptions& options);
    /// Gives it its channel, once.
    [[gnu::cold]] void bind(const Channel& channel) noexcept;

    Failure loan(std::size_t count, RawLoan& out) noexcept;
    Failure publish(const RawLoan& loan) noexcept;
    /// Waits as `publish` would, but for no longer than `patience`.
    Failure make_room(std::chrono::nanoseconds patience) noexcept {
        return writer_->has_room() && offered_ ? nullptr : wait_for_room(patience);
    }
    /// For a type of fixed size.
    Failure begin_batch(std::size_t most, bool is_first, RawBatch<std::byte>& out) noexcept;
    void end_batch(std::size_t filled) noexcept;
    /// From any thread.
    void give_back(ChunkRef chunk) noexcept;
    [[gnu::cold]] void close() noexcept;
    /// For a channel of responses: ends one loan's share in its `Lease`. From any thread.
    void end_lease() const noexcept {
        if (channel()->lease.end_loan()) close_responses(channel());
    }

    std::size_t subscriber_count() const noexcept;
    [[gnu::cold]] Result<void> wait_for_subscribers(std::size_t count, Timeout timeout) noexcept;
    void set_offered(bool offered) noexcept;
    bool is_offered() const noexcept { return offered_; }
    Id id() const noexcept { return id_; }
    u32 segment() const noexcept { return supply_.segment_index(); }
    const Channel& channel() const noexcept { return writer_->channel(); }

private:
    [[gnu::cold]] PublisherCore(const std::shared_ptr<ParticipantCore>& participant,
                                const std::string& topic, const SampleType& type, bool untyped,
                                const PublisherOptions& options, u32 segment);
    [[gnu::cold]] ~PublisherCore();

    [[gnu::cold, gnu::noinline]] Failure fail(const Error& error) noexcept {
        return &error_.emplace(error);
    }
    [[gnu::noinline]] Failure prepare(std::size_t count) noexcept;
    [[gnu::noinline]] Failure claim_slowly(u32& index) noexcept;
    [[gnu::cold, gnu::noinline]] Failure foreign_loan() noexcept;
    Failure check_size(u64 bytes) noexcept;
    Failure wait_for_room(std::chrono::nanoseconds& patience) noexcept;
    Failure outwait_slowest(Deadline deadline) noexcept;
    void collect_dropped() noexcept;

    ForkGuard fork_guard_;
    std::optional<Writer> writer_;
    Placement placement_;

    // What the last loan chose, which the next of that size reuses.
    ChunkCache* cache_ = nullptr;
    PoolView view_;
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;

    u32 loans_ = 0;  ///< Includes those in `dropped_`.
    u32 max_loans_;
    u32 header_size_;
    bool slice_;
    bool untyped_;
    bool timestamps_;
    bool offered_;
    bool is_leased_ = false;
    u64 element_size_;
    HandleCount handles_;

    std::shared_ptr<ParticipantCore> participant_;
    ChunkSupply supply_;
    std::chrono::nanoseconds max_block_;
    Id id_ = 0;
    Error::Subject topic_;
    std::optional<Error> error_;
    std::array<u32, RawBatch<std::byte>::capacity> batch_{};
    std::size_t batch_size_ = 0;
    std::chrono::nanoseconds batch_patience_{};  ///< What this call has left of `max_block_`.
    boost::lockfree::stack<u32, boost::lockfree::capacity<max_handles>> dropped_;
};

}  // namespace floe::detail
