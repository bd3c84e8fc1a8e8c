// All of `Participant`. Each call checks its arguments, and hands on to lib/core.

#include "floe/participant.hpp"

#include "api/arguments.hpp"
#include "base/guarded.hpp"
#include "core/discovery/discovery.hpp"
#include "core/discovery/listing.hpp"
#include "core/discovery/tracer.hpp"
#include "core/service/client.hpp"
#include "core/service/connection.hpp"
#include "core/service/server.hpp"
#include "core/topic/event.hpp"
#include "core/topic/pattern.hpp"
#include "platform/mapping_guard.hpp"
#include "registry/matching.hpp"

namespace floe {

using namespace detail;

static_assert(Participant::max_name_length == ParticipantEntry::name_bytes);

namespace {

SampleType with_encoding(SampleType type, const Encoding& encoding) {
    if (!encoding.empty()) type.encoding = encoding;
    return type;
}

Result<Endpoint<SubscriberCore>> subscribe(const std::shared_ptr<ParticipantCore>& participant,
                                           const SubscriptionRequest& request,
                                           Merge::Rule rule = Merge::Rule::oldest_first) {
    FLOE_TRY(check_subscriber(std::string(request.address.name), request.type, request.delivery,
                              request.options));
    FLOE_TRY(live(participant).health());
    const auto opener = [&](const EndpointContext& context) {
        return open_subscription(context, request);
    };
    return SubscriberCore::open(participant, request, opener, rule);
}

Result<Discovery> discover(const std::shared_ptr<ParticipantCore>& participant,
                           const Topic& pattern, Watched watched) noexcept {
    return guarded([&]() -> Result<Discovery> {
        FLOE_TRY(check_pattern(pattern.name()));
        FLOE_TRY(live(participant).health());
        return Access::wrap<Discovery>(make_discovery(participant, pattern, watched));
    });
}

template <class Info>
Result<std::vector<Info>> listing(ParticipantCore& participant, const Topic& pattern,
                                  std::vector<Info> list(ParticipantCore&, const Topic&)) noexcept {
    return guarded([&]() -> Result<std::vector<Info>> {
        if (participant.fork_guard().inherited()) return inherited_handle();
        FLOE_TRY(check_pattern(pattern.name()));
        return list(participant, pattern);
    });
}

}  // namespace

Result<Participant> Participant::join(std::string_view name,
                                      const ParticipantOptions& options) noexcept {
    return guarded([&]() -> Result<Participant> {
        FLOE_TRY(check_participant(name));
        auto participant = ParticipantCore::join(name, options);
        if (!participant) return participant.error();
        return Participant(std::move(*participant));
    });
}

Result<Endpoint<PublisherCore>> Participant::open_publisher(
    const Topic& topic, const SampleType& given, bool untyped,
    const PublisherOptions& options) const noexcept {
    return guarded([&]() -> Result<Endpoint<PublisherCore>> {
        const SampleType type = with_encoding(given, options.encoding);
        FLOE_TRY(check_publisher(topic.name(), type, options));
        FLOE_TRY(health());
        const Address address{TopicKind::samples, topic.name()};
        auto core = PublisherCore::make(core_, address, type, untyped, options);
        if (!core) return core;
        const auto opener = [&](const EndpointContext& context) {
            return open_channel(context, {address, type, options, (*core)->segment()});
        };
        const auto channel = core_->with_registry(opener, options.wait_for_backlog);
        if (!channel) return channel.error();
        FLOE_TRY((*core)->bind(*channel));
        return core;
    });
}

Result<Endpoint<SubscriberCore>> Participant::open_subscriber(
    const Topic& topic, const SampleType* type, Delivery delivery,
    const SubscriberOptions& options) const noexcept {
    return guarded([&] {
        std::optional<SampleType> wanted;
        if (type != nullptr) wanted = with_encoding(*type, options.encoding);
        return subscribe(
            core_,
            {{TopicKind::samples, topic.name()}, wanted ? &*wanted : nullptr, delivery, options});
    });
}

Result<Endpoint<SubscriberCore>> Participant::open_latest(const Topic& topic,
                                                          const SampleType* type,
                                                          std::uint32_t max_held) const noexcept {
    return guarded([&] {
        SubscriptionRequest request{{TopicKind::samples, topic.name()}, type, keep_latest(1)};
        request.options.history = 1;
        request.if_withdrawn = IfWithdrawn::all_at_offer;
        request.options.max_held = max_held;
        return subscribe(core_, request, Merge::Rule::newest_only);
    });
}

Result<Endpoint<ServerCore>> Participant::open_server(const Topic& service, const SampleType& in,
                                                      const SampleType& out, bool untyped,
                                                      const ServerOptions& options) const noexcept {
    return guarded([&]() -> Result<Endpoint<ServerCore>> {
        FLOE_TRY(check_service(service.name(), in, out, options));
        FLOE_TRY(health());
        return make_server(core_, service.name(), {in, out, untyped}, options);
    });
}

Result<Endpoint<ClientCore>> Participant::open_client(const Topic& service, const SampleType& in,
                                                      const SampleType& out, bool untyped,
                                                      const ClientOptions& options) const noexcept {
    return guarded([&]() -> Result<Endpoint<ClientCore>> {
        FLOE_TRY(check_service(service.name(), in, out, options));
        FLOE_TRY(health());
        return make_client(core_, service.name(), {in, out, untyped}, options);
    });
}

Result<Endpoint<Connection>> Participant::open_queue_client(
    const Topic& service, const SampleType& in, const SampleType& out, bool untyped,
    const QueueClientOptions& options) const noexcept {
    return guarded([&]() -> Result<Endpoint<Connection>> {
        FLOE_TRY(check_service(service.name(), in, out, options));
        FLOE_TRY(health());
        return Connection::open(core_, service.name(), {in, out, untyped}, options, 0);
    });
}

Result<PatternSubscriber> Participant::pattern_subscriber(
    const TopicFilter& filter, const PatternOptions& options) const noexcept {
    return guarded([&]() -> Result<PatternSubscriber> {
        FLOE_TRY(check_pattern_subscriber(filter, options));
        FLOE_TRY(health());
        return Access::wrap<PatternSubscriber>(make_pattern(core_, {filter, options}));
    });
}

Result<Notifier> Participant::notifier(const Topic& name) const noexcept {
    return guarded([&]() -> Result<Notifier> {
        FLOE_TRY(check_topic(name.name()));
        FLOE_TRY(health());
        return Access::wrap<Notifier>(make_notifier(core_, name.name()));
    });
}

Result<EventSubscriber> Participant::event_subscriber(const Topic& name,
                                                      std::string_view attributes) const noexcept {
    return guarded([&] {
        SubscriptionRequest request{
            {TopicKind::events, name.name()}, nullptr, keep_latest(max_depth)};
        request.options.attributes = attributes;
        return Access::wrap<EventSubscriber>(subscribe(core_, request));
    });
}

Result<WaitSet> Participant::wait_set() const noexcept {
    return guarded([&]() -> Result<WaitSet> {
        FLOE_TRY(health());
        return Access::wrap<WaitSet>(WaitSetCore::open(core_));
    });
}

Result<Listener> Participant::listener(const ThreadOptions& thread) const noexcept {
    return guarded([&]() -> Result<Listener> {
        FLOE_TRY(health());
        auto core = WaitSetCore::open(core_);
        if (core) FLOE_TRY((*core)->start_listening(thread));
        return Access::wrap<Listener>(std::move(core));
    });
}

Result<Discovery> Participant::discovery(const Topic& pattern) const noexcept {
    return discover(core_, pattern, Watched::endpoints);
}

Result<Tracer> Participant::tracer(const Topic& pattern) const noexcept {
    return guarded([&]() -> Result<Tracer> {
        FLOE_TRY(check_pattern(pattern.name()));
        FLOE_TRY(health());
        return Access::wrap<Tracer>(make_tracer(core_, pattern));
    });
}

Result<Discovery> Participant::participant_discovery(const Topic& pattern) const noexcept {
    return discover(core_, pattern, Watched::participants);
}

Result<std::vector<EndpointInfo>> Participant::find(const Topic& pattern) const noexcept {
    return listing(live(core_), pattern, list_endpoints);
}

Result<std::vector<ParticipantInfo>> Participant::participants(
    const Topic& pattern) const noexcept {
    return listing(live(core_), pattern, list_participants);
}

Id Participant::id() const noexcept {
    return live(core_).registration().id();
}

const std::string& Participant::name() const noexcept {
    return live(core_).name();
}

const std::string& Participant::domain() const noexcept {
    return live(core_).registry().domain();
}

const Config& Participant::config() const noexcept {
    detail::Segments& segments = live(core_).segments();
    if (!live(core_).fork_guard().inherited()) static_cast<void>(segments.update());
    return segments.config().config;
}

Result<Snapshot> Participant::snapshot() const noexcept {
    return guarded([this] { return live(core_).snapshot(); });
}

Result<void> Participant::health() const noexcept {
    return guarded([this] { return live(core_).health(); });
}

void Participant::shutdown() const noexcept {
    const MappingGuard keeps_the_core;
    if (ParticipantCore* participant = core_.get()) participant->shut_down();
}

bool Participant::is_shut_down() const noexcept {
    const MappingGuard keeps_the_core;
    const ParticipantCore* participant = core_.get();
    return participant == nullptr || participant->is_shut_down();
}

void Participant::housekeep() const noexcept {
    live(core_).housekeep();
}

}  // namespace floe
