// Making a subscriber, asking it about its queue, and closing it.

#include "base/guarded.hpp"
#include "core/topic/subscriber_core.hpp"
#include "platform/closing.hpp"

namespace floe::detail {
namespace {

/// Spares the first take its system calls. A pool that fails here is tried again then.
void map_pools_for(ParticipantCore& participant, TopicKind kind, const SampleType& type) {
    for (u32 index = 0; index < participant.segments().size(); ++index) {
        Segment& segment = participant.segments()[index];
        if (slot_capacity(segment, kind, type) != 0) continue;
        const u32 pool = segment.choose_pool(Placement(type), type.payload.size);
        if (pool != Segment::no_pool) static_cast<void>(segment.pool(pool));
    }
}

}  // namespace

Result<Endpoint<SubscriberCore>> SubscriberCore::open(
    const std::shared_ptr<ParticipantCore>& participant, const SubscriptionRequest& request,
    const Opener& opener, Merge::Rule rule) {
    Endpoint<SubscriberCore> core(new SubscriberCore(participant, request, rule));
    if (request.type != nullptr && request.type->has_fixed_size()) {
        map_pools_for(*participant, request.address.kind, *request.type);
    }
    const auto subscription = participant->with_registry(opener);
    if (!subscription) return subscription.error();
    FLOE_TRY(core->bind(*subscription));
    return core;
}

Result<Endpoint<SubscriberCore>> SubscriberCore::accept(
    const std::shared_ptr<ParticipantCore>& participant, const SubscriptionRequest& request,
    const Subscription& child) {
    Endpoint<SubscriberCore> core(
        new SubscriberCore(participant, request, Merge::Rule::oldest_first));
    child->accepted.store(1, release);  // Pairs with `close_children`.
    FLOE_TRY(core->bind(child));
    return core;
}

Result<void> SubscriberCore::bind(const Subscription& subscription) {
    subscription_ = subscription;
    pins_ = participant_->tables().heap.find<Atomic<u64>>(subscription->pins.load(), max_held_);
    if (pins_ == nullptr) return participant_->registry().corruption("a subscription");
    id_ = subscription->endpoint.id.load(relaxed);
    feeds_.attach(subscription);
    due_.store(deadline_after(deadline_), relaxed);
    return {};
}

SubscriberCore::SubscriberCore(const std::shared_ptr<ParticipantCore>& participant,
                               const SubscriptionRequest& request, Merge::Rule rule)
    : max_held_(request.options.max_held),
      has_deadline_(request.options.deadline != forever),
      is_offered_(request.offered),
      buffers_(max_held_, false),
      participant_(participant),
      feeds_(*participant, request, rule),
      deadline_(request.options.deadline),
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
    if (subscription_) detail::close(participant_->registry(), subscription_, Phase::closing);
    if (handles_.closed()) delete this;
}

SubscriberCore::~SubscriberCore() {
    if (!subscription_) return;
    subscription_.row->tenancy.move(subscription_.tenancy.in(Phase::closing), Phase::closed);
}

void SubscriberCore::set_offered(bool offered) noexcept {
    if (fork_guard_.inherited() || offered == is_offered_) return;
    is_offered_ = offered;
    detail::set_offered(participant_->registry(), subscription_, offered);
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

void set_offered(SubscriberCore& core, bool offered) noexcept {
    core.set_offered(offered);
}

bool is_offered(const SubscriberCore& core) noexcept {
    return core.is_offered();
}

Id id(const SubscriberCore& core) noexcept {
    return core.id();
}

void close_core(SubscriberCore* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
