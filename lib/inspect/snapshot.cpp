#include "inspect/snapshot.hpp"

#include <map>

#include "inspect/pool_census.hpp"
#include "protocol/description.hpp"
#include "protocol/readiness.hpp"
#include "protocol/window.hpp"
#include "reclaim/reach.hpp"
#include "registry/segments.hpp"
#include "types/checking.hpp"

namespace floe::detail {
namespace {

/// Where the payload of a sample of `info`'s publisher lies, and its size. None if it names a pool
/// that the segment lacks.
std::optional<SamplePlace> locate(const Registry& registry, const Segment& segment,
                                  const PublisherInfo& info, RingSlot& slot, Content content) {
    const u64 size = info.type.has_fixed_size() ? info.type.payload.size : content.size();
    if (content.is_in_slot()) {
        const SharedObject& object = registry.object();
        const auto start = reinterpret_cast<std::byte*>(slot.words()) - object.data();
        return {{path_of(object.name()), static_cast<u64>(start) + small_payload_offset(info.type),
                 size, 0, true}};
    }
    const ChunkRef chunk = content.chunk();
    if (chunk.pool() >= segment.pool_count()) return std::nullopt;
    const Geometry& geometry = segment.geometry(chunk.pool());
    // A mapping starts on a page, so an offset is aligned as its address is.
    return {{segment.path(chunk.pool()), Placement(info.type).payload(geometry.body(chunk.index())),
             size == Content::huge && !info.type.has_fixed_size() ? geometry.size() : size, 0,
             false}};
}

/// Fills in what the ring says of the publisher's last samples.
void read_ring(const Registry& registry, const Channel& channel, u64 head, const Segment& segment,
               PublisherInfo& info) {
    const Ring ring(registry.tables().heap, *channel.entry);
    if (!ring || find_fault_in_sizes(info.type) != nullptr) return;
    u64 bytes = 0;
    u64 samples = 0;
    for (u64 age = 1; age <= std::min<u64>(info.published, 64); ++age) {
        const auto content = ring.content_of(head - age);
        if (!content) continue;
        bytes += info.type.has_fixed_size() ? info.type.payload.size : content->size();
        if (samples++ != 0) continue;
        info.newest = locate(registry, segment, info, ring.slot_of(head - age), *content);
        if (info.newest) info.newest->sequence = info.published - age;
    }
    if (samples != 0) info.mean_size = bytes / samples;
}

/// Sorts the open endpoints into topics, events and services.
class Directory {
public:
    Directory(const Registry& registry, const Segments& segments)
        : registry_(registry), tables_(registry.tables()), segments_(segments) {
        tables_.channels.for_each([this](const Channel& channel) { observe(channel); });
        tables_.subscriptions.for_each([this](const Subscription& one) { observe(one); });
    }

    void move_into(Snapshot& snapshot) {
        move_into(snapshot.topics, topics_);
        move_into(snapshot.events, events_);
        move_into(snapshot.services, services_);
        snapshot.patterns = std::move(patterns_);
    }

private:
    template <class Info>
    static void move_into(std::vector<Info>& sorted, std::map<std::string, Info>& by_name) {
        for (auto& [name, info] : by_name) sorted.emplace_back(std::move(info)).name = name;
    }

    void observe(const Channel& channel) {
        const Survey found = survey(tables_, channel);
        tables_.for_each_reader(channel, [&](const Reader& reader) {
            SubscriberInfo& queue = queues_[reader.subscription.index];
            const u64 position = reader.position();
            const u64 next = std::max(position, next_for(channel, reader, found));
            queue.unread += excess(found.head, next);
            queue.full |= excess(found.head, next) >= depth_in(channel, reader.subscription);
            // Under traffic a lossless subscriber's cursor may be older than the survey.
            if (reader.subscription->lossless.load(relaxed) == 0) queue.lost += next - position;
        });
        const EndpointRecord& endpoint = channel->endpoint;
        const TopicKind kind = endpoint.topic_kind();
        if (!channel.tenancy.is_open() ||
            (kind != TopicKind::samples && kind != TopicKind::events)) {
            return;
        }
        PublisherInfo info;
        info.id = endpoint.id.load(acquire);
        info.participant = endpoint.participant.load(acquire);
        info.type = carried_type(tables_.heap, endpoint).value_or(SampleType{});
        info.history = channel->history.load(acquire);
        info.offered = endpoint.is_offered();
        info.published = excess(found.head, channel->first.load(acquire));
        info.max_loans = channel->max_loans.load(relaxed);
        info.all_loans_out = channel->all_loaned_at.load(relaxed) == found.head;
        info.refused_loans = channel->refused_loans.load(relaxed);
        info.timeouts = channel->timeouts.load(relaxed);
        info.held_back_by = channel->held_back_by.load(relaxed);
        if (const u32 segment = channel->segment.load(acquire);
            kind == TopicKind::samples && segment < segments_.size()) {
            info.segment = segments_[segment].name();
            read_ring(registry_, channel, found.head, segments_[segment], info);
        }
        const std::string name = name_of(tables_.heap, endpoint);
        if (!channel.same_tenant()) return;
        TopicInfo& topic = (kind == TopicKind::samples ? topics_ : events_)[name];
        if (kind == TopicKind::samples) topic.type = info.type;
        topic.publishers.push_back(std::move(info));
    }

    void observe(const Subscription& subscription) {
        if (!subscription.tenancy.is_open()) return;
        const EndpointRecord& endpoint = subscription->endpoint;
        SubscriberInfo info = std::move(queues_[subscription.index]);
        info.id = endpoint.id.load(acquire);
        info.participant = endpoint.participant.load(acquire);
        info.type = carried_type(tables_.heap, endpoint);
        const TopicKind kind = endpoint.topic_kind();
        if (kind == TopicKind::requests || kind == TopicKind::responses) {
            info.sent_type = sent_type(tables_.heap, endpoint);
        }
        info.delivery = {subscription->lossless.load(acquire) != 0,
                         subscription->depth.load(acquire)};
        read_counters(subscription, info);
        for_each_pin(tables_.heap, *subscription.entry, [&](Stamp /*pin*/) { ++info.held; });
        info.refusals = refusals_of(subscription);
        const std::string name = name_of(tables_.heap, endpoint);
        auto pattern = pattern_of(tables_.heap, endpoint);
        if (!subscription.same_tenant()) return;

        if (pattern) {
            patterns_.push_back(
                {info.participant, std::move(pattern->filter), pattern->options.events});
        }
        if (kind == TopicKind::samples || kind == TopicKind::events) {
            TopicInfo& topic = (kind == TopicKind::samples ? topics_ : events_)[name];
            if (!topic.type) topic.type = info.type;
            topic.subscribers.push_back(std::move(info));
        } else if (kind == TopicKind::requests || kind == TopicKind::responses) {
            if (info.type) info.type->header = {};
            if (info.sent_type) info.sent_type->header = {};
            ServiceInfo& service = services_[name];
            (kind == TopicKind::requests ? service.server.emplace()
                                         : service.clients.emplace_back()) = std::move(info);
        }
    }

    void read_counters(const Subscription& subscription, SubscriberInfo& info) const {
        u64 passed = 0;
        tables_.for_each_link(subscription, [&](const Link& link, u32 /*index*/) {
            LinkView view;
            if (!view.read(link)) return;
            const bool is_attached = view.state.kind() == LinkKind::attached;
            passed +=
                view.offered + (is_attached ? excess(link.position(view.state), view.start) : 0);
        });
        const u64 skipped = subscription->lost.load(relaxed);
        info.lost += skipped;
        info.taken = excess(passed, skipped);
        info.max_held = subscription->pins.load().bytes() / u32{sizeof(u64)};
        info.refused_takes = subscription->refused_takes.load(relaxed);
        if (const auto deadline = static_cast<std::int64_t>(subscription->deadline.load(relaxed));
            deadline > 0) {
            info.deadline = std::chrono::nanoseconds(deadline);
        }
        info.missed_deadlines = subscription->missed_deadlines.load(relaxed);
        info.by_pattern = subscription->parent.load(relaxed) != 0;
    }

    std::vector<RefusalInfo> refusals_of(const Subscription& subscription) const {
        using Reason = RefusalInfo::Reason;
        std::vector<RefusalInfo> refusals;
        any_link(tables_, subscription,
                 [&](Link& /*link*/, LinkState state, const Channel& channel) {
                     if (!channel.tenancy.is_open() || !is_about(state, channel)) {
                         return false;
                     }
                     const auto add = [&](Reason reason) {
                         refusals.push_back({channel->endpoint.id.load(acquire), reason});
                     };
                     if (state.kind() == LinkKind::wrong_type) add(Reason::wrong_type);
                     if (state.kind() == LinkKind::unreadable) add(Reason::unreadable);
                     if (state.kind() == LinkKind::may_not_block) add(Reason::may_not_block);
                     if (state.kind() == LinkKind::never_blocks) add(Reason::never_blocks);
                     return false;
                 });
        return refusals;
    }

    const Registry& registry_;
    const Tables& tables_;
    const Segments& segments_;
    std::map<u32, SubscriberInfo> queues_;  ///< By slot: what the channels say of it.
    std::map<std::string, TopicInfo> topics_;
    std::map<std::string, TopicInfo> events_;
    std::map<std::string, ServiceInfo> services_;
    std::vector<PatternInfo> patterns_;
};

}  // namespace

Snapshot take_snapshot(const Registry& registry, const std::function<Liveness(u32)>& liveness) {
    Snapshot snapshot;
    snapshot.domain = registry.domain();
    for (u32 slot = 0, count = registry.participant_count(); slot < count; ++slot) {
        const TenancyCell& cell = registry.heartbeat(slot).tenancy;
        const Tenancy tenancy = cell.load();
        if (tenancy.is_closed()) continue;
        const ParticipantEntry& entry = registry.participant(slot);
        ParticipantInfo info{entry.id.load(acquire), entry.name.load(), entry.pid.load(acquire),
                             tenancy.is_open() ? liveness(slot) : Liveness::dead};
        if (cell.load() == tenancy) snapshot.participants.push_back(std::move(info));
    }
    Segments segments(registry);
    static_cast<void>(
        segments.update());  // If the additions are overwritten, the rest still helps.
    snapshot.config = segments.config().config;
    Directory(registry, segments).move_into(snapshot);
    const PoolCensus census(registry.tables());
    for (u32 index = 0; index < segments.size(); ++index) {
        const Segment& segment = segments[index];
        SegmentInfo& info = snapshot.segments.emplace_back(SegmentInfo{segment.name(), {}, 0});
        info.additions_left =
            std::min(ChunkRef::most_pools - segment.pool_count(),
                     PoolRecord::most - static_cast<u32>(segments.config().pools.size()));
        for (u32 pool = segment.smallest(); pool != Segment::no_pool; pool = segment.after(pool)) {
            if (info.pools.empty() || info.pools.back().size != segment.geometry(pool).size()) {
                info.pools.push_back(census.count(segment, pool));
            }
        }
    }
    return snapshot;
}

}  // namespace floe::detail
