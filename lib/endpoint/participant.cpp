#include "floe/participant.hpp"

#include "base/guarded.hpp"
#include "endpoint/arguments.hpp"
#include "endpoint/publisher_core.hpp"
#include "endpoint/subscriber_core.hpp"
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
        auto member = detail::Member::join(name, options);
        if (!member) return member.error();
        return Participant(std::move(*member));
    });
}

Result<Endpoint<detail::PublisherCore>> Participant::open_publisher(
    const Topic& topic, const SampleType& type, bool untyped,
    const PublisherOptions& options) const noexcept {
    return guarded([&]() -> Result<Endpoint<detail::PublisherCore>> {
        FLOE_TRY(detail::check_publisher(topic.name(), type, options));
        FLOE_TRY(health());
        auto core = detail::PublisherCore::make(member_, topic.name(), type, untyped, options);
        if (!core) return core;
        const auto channel = member_->with_registry([&](const detail::Maker& maker) {
            return open_channel(
                maker, {{detail::Pattern::topic, topic.name()}, type, options, (*core)->segment()});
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
        return detail::SubscriberCore::open(member_,
                                            {{detail::Pattern::topic, topic.name()},
                                             type,
                                             delivery,
                                             options.history,
                                             0,
                                             options.ignore_own},
                                            options, detail::open_subscription);
    });
}

Id Participant::id() const noexcept {
    return live(member_).seat().id();
}

const std::string& Participant::name() const noexcept {
    return live(member_).name();
}

const std::string& Participant::domain() const noexcept {
    return live(member_).registry().domain();
}

const Config& Participant::config() const noexcept {
    return live(member_).registry().charter().config;
}

Result<Snapshot> Participant::snapshot() const noexcept {
    return guarded([this] { return live(member_).snapshot(); });
}

Result<void> Participant::health() const noexcept {
    return guarded([this] { return live(member_).health(); });
}

void Participant::shutdown() const noexcept {
    const detail::MappingGuard keeps_the_member;
    if (detail::Member* member = member_.get()) member->shut_down();
}

bool Participant::is_shut_down() const noexcept {
    const detail::MappingGuard keeps_the_member;
    const detail::Member* member = member_.get();
    return member == nullptr || member->is_shut_down();
}

void Participant::housekeep() const noexcept {
    live(member_).housekeep();
}

}  // namespace floe
