#include "floe/participant.hpp"

#include "api/arguments.hpp"
#include "base/guarded.hpp"
#include "core/topic/publisher_core.hpp"
#include "core/topic/subscriber_core.hpp"
#include "platform/mapping_guard.hpp"
#include "registry/matching.hpp"

namespace floe {

using detail::Endpoint;
using detail::guarded;
using detail::live;

Result<Participant> Participant::join(std::string_view name,
                                      const ParticipantOptions& options) noexcept {
    return guarded([&]() -> Result<Participant> {
        FLOE_TRY(detail::check_participant(name));
        auto participant = detail::ParticipantCore::join(name, options);
        if (!participant) return participant.error();
        return Participant(std::move(*participant));
    });
}

Result<Endpoint<detail::PublisherCore>> Participant::open_publisher(
    const Topic& topic, const SampleType& type, bool untyped,
    const PublisherOptions& options) const noexcept {
    return guarded([&]() -> Result<Endpoint<detail::PublisherCore>> {
        FLOE_TRY(detail::check_publisher(topic.name(), type, options));
        FLOE_TRY(health());
        auto core = detail::PublisherCore::make(core_, topic.name(), type, untyped, options);
        if (!core) return core;
        const auto channel = core_->with_registry([&](const detail::EndpointContext& context) {
            return open_channel(
                context,
                {{detail::TopicKind::topic, topic.name()}, type, options, (*core)->segment()});
        });
        if (!channel) return channel.error();
        (*core)->bind(*channel);
        return core;
    });
}

Result<Endpoint<detail::SubscriberCore>> Participant::open_subscriber(
    const Topic& topic, const SampleType* type, Delivery delivery,
    const SubscriberOptions& options) const noexcept {
    return guarded([&]() -> Result<Endpoint<detail::SubscriberCore>> {
        FLOE_TRY(detail::check_subscriber(topic.name(), type, delivery, options));
        FLOE_TRY(health());
        return detail::SubscriberCore::open(core_,
                                            {{detail::TopicKind::topic, topic.name()},
                                             type,
                                             delivery,
                                             options.history,
                                             0,
                                             options.ignore_own},
                                            options, detail::open_subscription);
    });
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
    return live(core_).registry().domain_config().config;
}

Result<Snapshot> Participant::snapshot() const noexcept {
    return guarded([this] { return live(core_).snapshot(); });
}

Result<void> Participant::health() const noexcept {
    return guarded([this] { return live(core_).health(); });
}

void Participant::shutdown() const noexcept {
    const detail::MappingGuard keeps_the_member;
    if (detail::ParticipantCore* participant = core_.get()) participant->shut_down();
}

bool Participant::is_shut_down() const noexcept {
    const detail::MappingGuard keeps_the_member;
    const detail::ParticipantCore* participant = core_.get();
    return participant == nullptr || participant->is_shut_down();
}

void Participant::housekeep() const noexcept {
    live(core_).housekeep();
}

}  // namespace floe
