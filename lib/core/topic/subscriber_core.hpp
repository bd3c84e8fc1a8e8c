#pragma once

#include <functional>
#include <optional>

#include "core/topic/feeds.hpp"
#include "core/topic/handle_count.hpp"
#include "core/topic/small_buffers.hpp"
#include "core/wait/wait_set_core.hpp"
#include "floe/untyped.hpp"

namespace floe::detail {

/// A subscriber of any type. It deletes itself when it is closed and its last sample is back.
///
/// Each sample that is out has one of its pins. That holds the chunk, or for a small sample says
/// that the buffer of the same index is in use.
class SubscriberCore final : public Waitable {
public:
    /// Makes the entry, with the registry mutex held.
    using Opener = std::function<Result<Subscription>(const EndpointContext&)>;

    [[gnu::cold]] static Result<Endpoint<SubscriberCore>> open(
        const std::shared_ptr<ParticipantCore>& participant, const SubscriptionRequest& request,
        const Opener& opener, Merge::Rule rule = Merge::Rule::oldest_first);
    /// For a pattern's child, whose entry exists. The request says what that is like.
    [[gnu::cold]] static Result<Endpoint<SubscriberCore>> accept(
        const std::shared_ptr<ParticipantCore>& participant, const SubscriptionRequest& request,
        const Subscription& child);

    Failure take(RawSample& out) noexcept;
    Failure take(Timeout timeout, RawSample& out) noexcept;
    /// For a type of fixed size.
    Failure begin_batch(std::size_t most, bool is_first, RawBatch<const std::byte>& out) noexcept;
    void end_batch(std::size_t used) noexcept;
    /// From any thread.
    void give_back(u32 pin) noexcept;
    [[gnu::cold]] void close() noexcept;

    /// The sum over its publishers, with all that it has skipped so far.
    Cursor::Backlog backlog() noexcept;
    std::size_t publisher_count() noexcept;
    const SampleType& last_type() const noexcept {
        return last_feed_ != nullptr ? last_feed_->type : no_type_;
    }
    Sender last_sender() const;
    Delivery delivery() const noexcept { return feeds_.delivery(); }
    Result<void> deepen(u32 depth);
    /// Ends its subscription if that has no open channel and nothing unread, and returns how many
    /// samples it has lost. `close` must follow.
    std::optional<u64> retire();
    /// For a server or a client.
    void set_offered(bool offered) noexcept;
    bool is_offered() const noexcept { return is_offered_; }
    Id id() const noexcept { return id_; }
    const Subscription& subscription() const noexcept { return subscription_; }
    /// Differs after a take that has seen a publisher come or go.
    u32 changes_seen() const noexcept { return feeds_.changes_seen(); }
    /// Gives `empty`, for a take that has tried long enough.
    Failure give_up() noexcept;
    bool is_empty(Failure failure) const noexcept { return failure == &empty_; }
    /// Whether the failure says that it holds `max_held` samples.
    bool is_at_limit(Failure failure) const noexcept { return failure == &at_limit_; }

    Result<void> wait_for_publishers(std::size_t count, Timeout timeout) noexcept;
    Result<int> descriptor() noexcept;

    bool is_ready() noexcept override;
    std::optional<Arrivals> arrivals() noexcept override;
    Deadline arm() noexcept override;
    bool connect(const Outlet& outlet) noexcept override;
    const ParticipantCore* participant() const noexcept override { return participant_.get(); }

private:
    /// What an attempt on one feed came to.
    enum class Outcome { taken, again, failed };

    /// Why a sample is taken. A batch holds its first sample, and passes it only once it was used.
    /// A later batch of the same call could not report an error, and so leaves each for the next
    /// call.
    enum class Purpose { sample, first_batch, later_batch };

    [[gnu::cold]] SubscriberCore(const std::shared_ptr<ParticipantCore>& participant,
                                 const SubscriptionRequest& request, Merge::Rule rule);
    [[gnu::cold]] ~SubscriberCore() override;
    [[gnu::cold]] Result<void> bind(const Subscription& subscription);

    [[gnu::cold, gnu::noinline]] Failure fail(const Error& error) noexcept {
        return &error_.emplace(error);
    }
    Cursor::Sight read(const Feed& feed, SlotView& slot) noexcept;
    bool hand_out(Feed& feed, const SlotView& slot, std::byte* extent, u64 size,
                  RawSample& out) noexcept;
    bool find_pin() noexcept;
    [[gnu::noinline]] Failure take_in_order(Purpose purpose, RawSample& out) noexcept;
    Outcome take_from(Feed& feed, Purpose purpose, RawSample& out) noexcept;
    [[gnu::cold]] bool open_pool(Feed& feed, ChunkRef chunk, Purpose purpose,
                                 std::byte*& extent) noexcept;
    [[gnu::cold]] Outcome reject(Feed& feed, Purpose purpose) noexcept;
    [[gnu::cold]] void lose(Feed& feed, const Error& why, Purpose purpose) noexcept;
    [[gnu::cold, gnu::noinline]] void wake_own_waiter() noexcept;
    [[gnu::noinline]] void give_back_traced(u32 pin) noexcept;

    // In subscriber_waits.cpp.
    Failure found_nothing(Purpose purpose) noexcept;
    Failure find_news() noexcept;
    bool holds_all_pins() const noexcept;
    bool waits_for_release() noexcept;
    [[gnu::cold]] Failure holds_too_many() noexcept;
    [[gnu::cold]] void stall(u64 channels) noexcept;
    void sleep(u32 seen, Deadline deadline) noexcept;
    [[gnu::cold]] Error silence(Timeout timeout) noexcept;
    Deadline due() const noexcept { return due_.load(relaxed); }

    ForkGuard fork_guard_;
    Subscription subscription_;
    Atomic<u64>* pins_ = nullptr;
    u32 pin_ = 0;  ///< The last one used, and so the likeliest to be free.
    u32 pins_used_ = 0;
    u32 batch_pin_ = 0;  ///< As the first sample of the running batch has it.
    u32 max_held_;
    bool has_deadline_;
    bool is_offered_;
    bool is_plain_ = false;  ///< It has a pin, and neither a deadline nor a descriptor.
    Feed* last_feed_ = nullptr;
    u64 last_ticket_ = 0;  ///< Of the last sample that `take_from` gave.
    HandleCount handles_;
    SmallBuffers buffers_;

    std::shared_ptr<ParticipantCore> participant_;
    Feeds feeds_;
    Endpoint<WaitSetCore> own_wait_set_;  ///< Behind its descriptor.
    Timeout deadline_;
    std::atomic<Deadline> due_;
    /// The channels whose samples cannot be taken for now, and when a wait set may report them
    /// again.
    std::atomic<u64> stalled_{0};
    std::atomic<Deadline> retry_at_{Deadline()};
    /// Takes that had to leave a sample waiting. For `Report::on_arrival` it then comes again.
    std::atomic<u64> setbacks_{0};
    Id id_ = 0;
    Error::Subject topic_;
    Error empty_;
    Error at_limit_;
    Failure old_news_ = nullptr;  ///< A refusal that the last take has only repeated.
    std::optional<Error> error_;
    SampleType no_type_;
};

}  // namespace floe::detail
