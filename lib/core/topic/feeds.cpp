#include "core/topic/feeds.hpp"

#include "base/guarded.hpp"
#include "protocol/readiness.hpp"
#include "registry/matching.hpp"

namespace floe::detail {

Feeds::Feeds(ParticipantCore& participant, const std::string& topic, const SampleType* type,
             Delivery delivery)
    : participant_(participant), topic_(topic), delivery_(delivery) {
    if (type != nullptr) type_ = *type;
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
            const u32 count = tables.link_count(subscription_);
            while (by_link_.size() < count) by_link_.push_back(std::make_unique<Feed>());
            turns_.reserve(by_link_.size());
            active_.reserve(by_link_.size());
            for (u32 index = 0; index < count; ++index) {
                Link& link = subscription_->links()[index];
                Feed& feed = *by_link_[index];
                if (LinkView view; view.read(link) && view.state.bits() != feed.link.state.bits()) {
                    adopt(feed, link, view);
                }
            }
        } while (is_outdated() && ++passes < most_passes);
    } catch (const std::bad_alloc&) {
        heap_failure_ = heap_exhausted();
        --changes_;  // So that the next call tries again.
    }

    active_.clear();
    problems_ = heap_failure_.has_value();
    for (const auto& feed : by_link_) {
        problems_ = problems_ || feed->problem.has_value();
        if (!feed->readable || feed->drained || active_.size() == active_.capacity()) continue;
        feed->closed = !is_open(*feed);
        Descriptor next(0);
        feed->drained = feed->closed && feed->cursor.look(next) == Cursor::Sight::nothing;
        if (feed->drained) continue;
        feed->withdrawn = feed->channel->withdrawn.load(acquire) != 0;
        active_.push_back(feed.get());
    }
    std::sort(active_.begin(), active_.end(),
              [](const Feed* a, const Feed* b) { return a->publisher < b->publisher; });
    arrange();
}

void Feeds::adopt(Feed& feed, Link& link, const LinkView& view) {
    const Registry& registry = participant_.registry();
    Feed next;
    next.link = view;
    next.channel = registry.tables().channels[view.state.channel()];
    const bool is_vacant = view.state.kind() == LinkKind::vacant;
    if (!is_vacant && !next.channel) {
        next.problem = registry.corruption("a link");
    } else if (view.state.kind() == LinkKind::attached) {
        describe(next);
        // A channel is rewritten only after its links have ended, and the next pass will see that.
        if (link.state.load(acquire) != view.state.bits()) return;
        if (next.readable) next.cursor = Cursor(next.channel, link, view, delivery_);
    } else if (!is_vacant && is_refusal(view.state, next.channel)) {
        next.problem =
            refusal(registry, topic_, type_ ? &*type_ : nullptr, next.channel, view.state.kind());
    }
    // Whatever the link's earlier channels offered, and this has not counted yet, is gone.
    count_lost(excess(view.offered, feed.accounted()));
    // Until then a wait set counts a refusal as something to take.
    if (!next.readable && !next.problem) link.acknowledged.store(view.state.bits(), release);
    feed = std::move(next);
}

void Feeds::describe(Feed& feed) {
    const ChannelEntry& channel = *feed.channel.entry;
    const auto type = type_ ? type_ : channel.description.load_type();
    const u32 segment = channel.segment.load(acquire);
    if (!type || find_fault(*type) != nullptr || segment >= participant_.segments().size()) {
        feed.problem = participant_.registry().corruption("a channel");
        return;
    }
    feed.type = *type;
    feed.placement = Placement(*type);
    feed.fixed_size = type->slice ? 0 : type->payload.size;
    feed.header_size = static_cast<u32>(type->header.size);
    feed.segment = participant_.segments()[segment].get();
    feed.timestamps = channel.has(Trait::timestamps);
    feed.first = channel.first.load(acquire);
    feed.publisher = channel.description.id.load(acquire);
    feed.origin = channel.description.participant.load(acquire);
    feed.readable = true;
    // Both spare later takes their page faults. A failure shows at the take that it concerns.
    touch_ring(channel);
    static_cast<void>(feed.segment->prepare());
}

bool Feeds::is_open(const Feed& feed) const noexcept {
    if (!feed.channel || feed.link.state.kind() == LinkKind::vacant) return false;
    const Tenancy now = feed.channel.slot->tenancy.load();
    return now.is_open() && now.generation() == feed.link.state.generation();
}

void Feeds::retire(Feed& feed) noexcept {
    feed.drained = true;
    active_.erase(std::find(active_.begin(), active_.end(), &feed));
    arrange();
}

// Those that stay keep their places, and newcomers queue behind them all. So however publishers
// come and go, none waits for more than one turn of each of the others. Closed ones, which are
// read one after another, pass a place on: a stream of them could outrun a place at the back.
void Feeds::arrange() noexcept {
    const auto closed =
        std::find_if(active_.begin(), active_.end(), [](const Feed* one) { return one->closed; });
    const auto end = closed == active_.end() ? closed : closed + 1;
    const auto is_barred = [&](const Feed* one) {
        return std::find(active_.begin(), end, one) == end;
    };
    const auto has_turn = [&](const Feed* one) {
        return std::find(turns_.begin(), turns_.end(), one) != turns_.end();
    };
    for (; turn_ != 0; --turn_) {
        Feed* const served = turns_.front();
        *std::copy(turns_.begin() + 1, turns_.end(), turns_.begin()) = served;
    }
    if (closed != active_.end() && !has_turn(*closed)) {
        const auto vacated = std::find_if(turns_.begin(), turns_.end(), is_barred);
        if (vacated != turns_.end()) *vacated = *closed;
    }
    turns_.erase(std::remove_if(turns_.begin(), turns_.end(), is_barred), turns_.end());
    for (auto one = active_.begin(); one != end; ++one) {
        if (!has_turn(*one)) turns_.push_back(*one);
    }
    sole_ = active_.size() == 1 && closed == active_.end() && !problems_ ? active_[0] : nullptr;
}

const Error* Feeds::new_problem() noexcept {
    if (!problems_) return nullptr;
    if (heap_failure_) return &*heap_failure_;
    for (std::size_t index = 0; index < by_link_.size(); ++index) {
        Feed& feed = *by_link_[index];
        if (!feed.problem || std::exchange(feed.reported, true)) continue;
        const LinkState state = feed.link.state;
        if (state.kind() == LinkKind::attached) return &*feed.problem;
        subscription_->links()[index].acknowledged.store(state.bits(), release);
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
