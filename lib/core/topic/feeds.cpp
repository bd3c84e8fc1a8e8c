#include "core/topic/feeds.hpp"

#include "base/guarded.hpp"
#include "protocol/readiness.hpp"
#include "registry/matching.hpp"
#include "types/checking.hpp"

namespace floe::detail {

Feeds::Feeds(ParticipantCore& participant, const SubscriptionRequest& request, Merge::Rule rule)
    : merge_(rule),
      participant_(participant),
      topic_(request.address.name),
      delivery_(request.delivery),
      depth_(std::max(request.delivery.depth, request.wanted_depth)),
      wants_timestamps_(request.options.timestamps),
      tap_(is_topic_or_event(request.address.kind) ? request.options.max_held : 0) {
    if (request.type != nullptr) type_ = *request.type;
}

void Feeds::deepen(u32 depth) noexcept {
    depth_ = std::max(depth_, depth);
    for (Feed* feed : active_) feed->cursor.deepen(depth_);
}

void Feeds::attach(const Subscription& subscription) noexcept {
    subscription_ = subscription;
    reread();
}

void Feeds::reread() noexcept {
    const Tables& tables = participant_.registry().tables();
    heap_failure_.reset();
    // Until nothing changes meanwhile, or this might see a publisher and miss the one before it.
    constexpr int most_passes = 16;
    int passes = 0;
    try {
        do {
            changes_ = subscription_->changes.load(acquire);
            tables.for_each_link(subscription_, [this](Link& link, u32 index) {
                while (by_link_.size() <= index) by_link_.push_back(std::make_unique<Feed>());
                active_.reserve(by_link_.capacity());
                Feed& feed = *by_link_[index];
                if (LinkView view; view.read(link) && view.state.bits() != feed.link.state.bits()) {
                    adopt(feed, link, view);
                }
            });
        } while (is_outdated() && ++passes < most_passes);
    } catch (const std::bad_alloc&) {
        heap_failure_ = heap_exhausted();
        --changes_;  // So that the next call tries again.
    }

    tap_.follow(tables, subscription_);
    active_.clear();
    problems_ = heap_failure_.has_value();
    for (const auto& feed : by_link_) {
        problems_ = problems_ || feed->problem.has_value();
        if (!feed->readable || feed->drained || active_.size() == active_.capacity()) continue;
        feed->closed = !is_open(*feed);
        feed->withdrawn = !feed->channel->endpoint.is_offered();
        active_.push_back(feed.get());
    }
    std::sort(active_.begin(), active_.end(),
              [](const Feed* a, const Feed* b) { return a->publisher < b->publisher; });
    forget_drained();
}

void Feeds::adopt(Feed& feed, Link& link, const LinkView& view) {
    const Registry& registry = participant_.registry();
    // The channel may be in a segment that is new. If this fails, the segment shows as corrupted.
    const auto updated = participant_.segments().update();
    if (!updated && updated.error().code() == Errc::out_of_memory) throw std::bad_alloc();
    Feed next;
    next.link = view;
    next.channel = registry.tables().channels[view.state.channel()];
    u64 skipped = 0;
    const bool is_vacant = view.state.kind() == LinkKind::vacant;
    if (!is_vacant && !next.channel) {
        next.problem = registry.corruption("a link");
    } else if (view.state.kind() == LinkKind::attached) {
        describe(next);
        // A channel is rewritten only after its links have ended, and the next pass will see that.
        if (link.state.load(acquire) != view.state.bits()) return;
        if (next.readable && !start(next, link, skipped)) return;
    } else if (!is_vacant && is_refusal(view.state, next.channel)) {
        next.problem = refusal(participant_.context(), topic_, type_ ? &*type_ : nullptr,
                               next.channel, view.state.kind());
    }
    // Whatever the link's earlier channels offered, and this has not counted yet, is gone.
    count_lost(excess(view.offered, feed.accounted()) + skipped);
    // Until then a wait set counts a refusal as something to take.
    if (!next.readable && !next.problem) link.acknowledged.store(view.state.bits(), release);
    feed = std::move(next);
}

void Feeds::describe(Feed& feed) {
    const ChannelEntry& channel = *feed.channel.entry;
    const auto type = type_ ? type_ : carried_type(participant_.tables().heap, channel.endpoint);
    const u32 segment = channel.segment.load(acquire);
    if (!type || find_fault_in_sizes(*type) != nullptr ||
        segment >= participant_.segments().size()) {
        feed.problem = participant_.registry().corruption("a channel");
        return;
    }
    feed.type = *type;
    feed.placement = Placement(*type);
    feed.fixed_size = type->has_fixed_size() ? type->payload.size : 0;
    feed.least_size = type->variable ? type->payload.size : 0;
    feed.header_size = static_cast<u32>(type->header.size);
    feed.segment = &participant_.segments()[segment];
    feed.first = channel.first.load(acquire);
    feed.publisher = channel.endpoint.id.load(acquire);
    feed.origin = channel.endpoint.participant.load(acquire);
    feed.time_mask = wants_timestamps_ || channel.has(Trait::timestamps) ? ~u64{0} : 0;
    feed.replays = channel.has(Trait::replays);
    feed.readable = true;
    // It spares later takes their page faults. A failure shows at the take that it concerns.
    static_cast<void>(feed.segment->prepare());
}

/// Gives the feed its cursor. False if the link was taken away meanwhile.
bool Feeds::start(Feed& feed, Link& link, u64& skipped) {
    // For a type that is never small, no slot is to seem long enough.
    const bool can_be_small = slot_bytes_for(feed.type) != sizeof(RingSlot);
    feed.small_offset = can_be_small ? static_cast<u32>(small_payload_offset(feed.type)) : 0;
    feed.cursor = Cursor(feed.channel, link, feed.link, delivery_,
                         can_be_small ? feed.small_offset : most_slot_bytes);
    feed.cursor.deepen(depth_);
    const Cursor::Recovery recovery = feed.cursor.catch_up(participant_.tables().heap, skipped);
    if (recovery == Cursor::Recovery::no_ring) {
        feed.readable = false;
        feed.problem = participant_.registry().corruption("a channel");
    }
    return recovery != Cursor::Recovery::unlinked;
}

bool Feeds::is_open(const Feed& feed) const noexcept {
    if (!feed.channel || feed.link.state.kind() == LinkKind::vacant) return false;
    const Tenancy now = feed.channel.row->tenancy.load();
    return now.is_open() && now.generation() == feed.link.state.generation();
}

void Feeds::forget_drained() noexcept {
    for (Feed* feed : active_) {
        u64 ticket = 0;
        feed->drained = feed->closed && (feed->is_deferred() ||
                                         feed->cursor.peek(ticket) == Cursor::Sight::nothing);
    }
    const auto is_drained = [](const Feed* feed) { return feed->drained; };
    active_.erase(std::remove_if(active_.begin(), active_.end(), is_drained), active_.end());
    const bool has_sole = active_.size() == 1 && !active_[0]->closed && !active_[0]->replays &&
                          !problems_ && !tap_.is_on();
    sole_ = has_sole && merge_.rule() == Merge::Rule::oldest_first ? active_[0] : nullptr;
}

bool Feeds::find_next(bool is_first_look, Feed*& next) noexcept {
    merge_.begin();
    update();
    next = nullptr;
    // Only the first whole look skips what is merely too old, or a fast publisher could keep a take
    // looking for ever. For the newest only, one whole look is all that it takes.
    skips_old_ = skips_old_ || is_first_look || merge_.rule() == Merge::Rule::newest_only;
    bool has_drained = false;
    for (Feed* feed : active_) {
        if (feed->is_deferred()) continue;
        u64 ticket = 0;
        Cursor::Sight sight = feed->cursor.peek(ticket);
        if (sight == Cursor::Sight::stale ||
            (sight == Cursor::Sight::sample && skips_old_ && feed->cursor.is_overrun())) {
            const Cursor::Recovery recovery = recover(*feed);
            if (recovery == Cursor::Recovery::unlinked) return false;
            sight = feed->cursor.peek(ticket);
            if (sight == Cursor::Sight::stale) {
                next = feed;  // If it is corrupted, the take will say so.
                return recovery == Cursor::Recovery::no_ring ||
                       (recovery == Cursor::Recovery::in_place && !is_first_look);
            }
        }
        if (sight == Cursor::Sight::sample && merge_.offer(feed->cursor, ticket)) next = feed;
        has_drained = has_drained || (sight == Cursor::Sight::nothing && feed->closed);
    }
    skips_old_ = false;
    if (merge_.rule() == Merge::Rule::newest_only) pass_outdated();
    if (has_drained) forget_drained();
    return merge_.end() || (sole_ != nullptr && !is_outdated());
}

/// Or the offer would report a `Latest` as ready, for a value that is older than its own.
void Feeds::pass_outdated() noexcept {
    for (Feed* feed : active_) {
        u64 ticket = 0;
        if (feed->is_deferred() && feed->cursor.peek(ticket) == Cursor::Sight::sample &&
            merge_.has_seen_later(ticket)) {
            feed->cursor.pass();
        }
    }
}

Cursor::Recovery Feeds::recover(Feed& feed) noexcept {
    u64 skipped = 0;
    const Cursor::Recovery recovery = feed.cursor.catch_up(participant_.tables().heap, skipped);
    count_lost(skipped);
    // Whoever took the link away may have died before saying so.
    if (recovery == Cursor::Recovery::unlinked) reread();
    return recovery;
}

bool Feeds::catch_up(Feed& feed) noexcept {
    const Cursor::Recovery recovery = recover(feed);
    return recovery == Cursor::Recovery::moved || recovery == Cursor::Recovery::unlinked;
}

void Feeds::arm() noexcept {
    update();
    for (const Feed* feed : active_) feed->cursor.arm();
}

const Error* Feeds::new_problem() noexcept {
    if (!problems_) return nullptr;
    if (heap_failure_) return &*heap_failure_;
    for (std::size_t index = 0; index < by_link_.size(); ++index) {
        Feed& feed = *by_link_[index];
        if (!feed.problem || std::exchange(feed.reported, true)) continue;
        const LinkState state = feed.link.state;
        if (state.kind() == LinkKind::attached) return &*feed.problem;
        const Heap& heap = participant_.tables().heap;
        if (Link* link = heap.element(subscription_->links, static_cast<u32>(index))) {
            link->acknowledged.store(state.bits(), release);
        }
        // As for a wait set, a refusal is forgotten once its publisher's entry has a new tenant.
        if (!feed.channel || is_refusal(state, participant_.tables().channels[state.channel()])) {
            return &*feed.problem;
        }
    }
    return nullptr;
}

const Error* Feeds::lasting_problem() noexcept {
    if (!problems_) return nullptr;
    for (const auto& feed : by_link_) {
        if (feed->problem && feed->reported && !is_open(*feed)) feed->problem.reset();
        if (feed->problem) return &*feed->problem;
    }
    problems_ = heap_failure_.has_value();
    return nullptr;
}

u64 Feeds::unreadable() const noexcept {
    if (heap_failure_) return ~u64{0};
    u64 channels = 0;
    for (const auto& feed : by_link_) {
        const LinkState state = feed->link.state;
        if (feed->problem && state.kind() == LinkKind::attached) {
            channels |= channel_bit(state.channel());
        }
    }
    return channels;
}

}  // namespace floe::detail
