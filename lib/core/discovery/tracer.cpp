// A tracer asks each subscription that it wants for a trace, unless another tracer has, and reads
// those. If the other closes, this one asks at its next look.

#include "core/discovery/tracer.hpp"

#include "base/guarded.hpp"
#include "platform/closing.hpp"
#include "protocol/readiness.hpp"
#include "protocol/trace.hpp"
#include "protocol/wakeups.hpp"
#include "registry/allocation.hpp"

namespace floe {
namespace detail {

class TracerCore {
public:
    TracerCore(std::shared_ptr<ParticipantCore> participant, Topic pattern)
        : participant_(std::move(participant)), pattern_(std::move(pattern)) {}

    Result<void> open() {
        const auto entry = participant_->with_registry([](const EndpointContext& context) {
            return open_doorbell(context, TopicKind::tracer);
        });
        if (!entry) return entry.error();
        entry_ = *entry;
        std::vector<Stage> none;
        const auto started = collect(none);
        // The next `collect` says so, and traces those that there is room for.
        return started || started.error().code() == Errc::limit_reached ? Result<void>() : started;
    }

    void close() noexcept {
        if (participant_->fork_guard().inherited()) return;
        if (entry_) detail::close(participant_->registry(), entry_, Phase::closed);
        delete this;
    }

    Result<void> collect(std::vector<Stage>& stages) {
        if (participant_->fork_guard().inherited()) return inherited_handle();
        const Tables& tables = participant_->tables();
        Result<void> outcome;
        tables.subscriptions.for_each([&](const Subscription& one) {
            if (one.index >= places_.size()) places_.resize(one.index + 1);
            Place& place = places_[one.index];
            if (place.tenant != one.tenancy.generation()) place = first_look(one);
            if (!place.is_wanted) return;
            read(one, place, stages);
            if (outcome && one.tenancy.is_open() && !tables.names_open(one->tracer)) {
                outcome = participant_->with_spare_room([&] { return ask(one); });
            }
        });
        return outcome;
    }

    u64 missed() const noexcept { return missed_; }

private:
    /// How far it has read the trace in one slot of the subscription table.
    struct Place {
        std::optional<u32> tenant;  ///< Its generation.
        bool is_wanted = false;
        u64 next = 0;
        u64 last_head = 0;  ///< An event below this that is still not whole is given up.
    };

    Place first_look(const Subscription& one) const {
        const bool is_wanted =
            one.tenancy.is_open() && is_topic_or_event(one->endpoint.topic_kind()) &&
            matches(pattern_, name_of(participant_->tables().heap, one->endpoint));
        return {one.tenancy.generation(), is_wanted, one->trace_head.load(relaxed)};
    }

    /// With the registry mutex held.
    Result<void> ask(const Subscription& one) const {
        constexpr u64 most_events = 2048;
        constexpr u64 traces_in_heap = 512;
        const Registry& registry = participant_->registry();
        if (!one.same_tenant()) return {};
        if (!one->trace.load()) {
            const u64 bytes = std::min(most_events * sizeof(TraceEvent),
                                       registry.heap_capacity() / traces_in_heap);
            if (!has_spare_room(registry, bytes)) {
                return Error(
                    Errc::limit_reached,
                    "some subscribers are not traced, since half of the registry is in use; "
                    "choose fewer topics, or raise [limits] registry_mib",
                    nullptr);
            }
            const auto block = allocate(registry, bytes);
            if (!block) return block.error();
            one->trace.store(*block);
        }
        one->tracer.store(ref_to(entry_).bits(), release);  // Pairs with `Tables::names_open`.
        tell_publishers(registry.tables(), one);
        notify(registry.tables(), one);
        return {};
    }

    void read(const Subscription& one, Place& place, std::vector<Stage>& stages) {
        const Trace trace(participant_->tables().heap, one);
        const u64 head = one->trace_head.load(relaxed);
        const Id subscriber = one->endpoint.id.load(acquire);
        if (!trace || !one.same_tenant()) return;
        const u64 oldest = std::max(place.next, excess(head, trace.length()));
        missed_ += oldest - place.next;
        for (place.next = oldest; place.next < head; ++place.next) {
            const auto facts = trace.read(place.next);
            if (!facts && place.next >= place.last_head) break;
            if (!facts) {
                ++missed_;
                continue;
            }
            const auto [publisher, origin, sequence, from, to] = *facts;
            // Time namespaces can set two processes' clocks apart.
            stages.push_back({(sequence & TraceEvent::held_bit) != 0, subscriber, publisher, origin,
                              sequence & ~TraceEvent::held_bit, time_at(std::min(from, to)),
                              time_at(to)});
        }
        place.last_head = head;
    }

    static Clock::time_point time_at(u64 nanoseconds) noexcept {
        return Clock::time_point(std::chrono::nanoseconds(static_cast<std::int64_t>(nanoseconds)));
    }

    std::shared_ptr<ParticipantCore> participant_;
    Topic pattern_;
    Subscription entry_;
    std::vector<Place> places_;
    u64 missed_ = 0;
};

Result<Endpoint<TracerCore>> make_tracer(const std::shared_ptr<ParticipantCore>& participant,
                                         const Topic& pattern) {
    Endpoint<TracerCore> core(new TracerCore(participant, pattern));
    FLOE_TRY(core->open());
    return core;
}

void close_core(TracerCore* core) noexcept {
    close_safely(core);
}

}  // namespace detail

Result<void> Tracer::collect(std::vector<Stage>& stages) noexcept {
    return detail::guarded([&] { return detail::live(core_).collect(stages); });
}

std::uint64_t Tracer::missed() const noexcept {
    return detail::live(core_).missed();
}

}  // namespace floe
