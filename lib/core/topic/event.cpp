// Events are descriptors in an ordinary channel, with no chunk behind them.

#include "api/arguments.hpp"
#include "base/guarded.hpp"
#include "core/topic/subscriber_core.hpp"
#include "floe/participant.hpp"
#include "platform/closing.hpp"
#include "protocol/writer.hpp"
#include "registry/matching.hpp"

namespace floe {
namespace detail {

class NotifierCore {
public:
    explicit NotifierCore(std::shared_ptr<ParticipantCore> participant) noexcept
        : participant_(std::move(participant)) {}

    void bind(const Channel& channel) noexcept { writer_.emplace(participant_->tables(), channel); }

    void notify(u32 id) noexcept {
        if (participant_->fork_guard().inherited()) return;
        // No event subscriber is lossless, so a refresh always makes room.
        if (!writer_->has_room()) writer_->refresh();
        writer_->commit(Descriptor::event(writer_->head(), id));
        writer_->wake();
    }

    void close() noexcept {
        if (participant_->fork_guard().inherited()) return;
        if (writer_) close_own(participant_->tables(), writer_->channel(), Phase::closed);
        delete this;
    }

private:
    std::shared_ptr<ParticipantCore> participant_;
    std::optional<Writer> writer_;
};

void close_core(NotifierCore* core) noexcept {
    close_safely(core);
}

namespace {

template <class... Wait>
Result<Event> take_event(SubscriberCore& core, Wait... timeout) noexcept {
    RawSample raw{};
    if (const Failure failure = take(core, timeout..., raw)) return *failure;
    return Event{static_cast<u32>(raw.sequence), raw.origin};
}

}  // namespace
}  // namespace detail

Result<Notifier> Participant::notifier(const Topic& name) const noexcept {
    using namespace detail;
    return guarded([&]() -> Result<Notifier> {
        const SampleType type{{"event", sizeof(u32), alignof(u32), 0}, false, {}};
        FLOE_TRY(check_publisher(name.name(), type, {}));
        FLOE_TRY(health());
        Endpoint<NotifierCore> core(new NotifierCore(core_));
        const auto channel = core_->with_registry([&](const EndpointContext& context) {
            return open_channel(context, {{TopicKind::event, name.name()}, type, {}, 0});
        });
        if (!channel) return channel.error();
        core->bind(*channel);
        return Access::wrap<Notifier, NotifierCore>(std::move(core));
    });
}

Result<EventSubscriber> Participant::event_subscriber(const Topic& name) const noexcept {
    using namespace detail;
    return guarded([&]() -> Result<EventSubscriber> {
        const SubscriptionRequest request{
            {TopicKind::event, name.name()}, nullptr, keep_latest(max_depth)};
        FLOE_TRY(check_subscriber(name.name(), nullptr, request.delivery, {}));
        FLOE_TRY(health());
        return Access::wrap<EventSubscriber>(
            SubscriberCore::open(core_, request, {}, open_subscription));
    });
}

void Notifier::notify(std::uint32_t id) noexcept {
    detail::live(core_).notify(id);
}

Result<Event> EventSubscriber::take() noexcept {
    return detail::take_event(detail::live(core_));
}

Result<Event> EventSubscriber::take(Timeout timeout) noexcept {
    return detail::take_event(detail::live(core_), timeout);
}

}  // namespace floe
