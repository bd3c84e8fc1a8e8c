#include "core/topic/event.hpp"

#include "base/guarded.hpp"
#include "platform/closing.hpp"
#include "protocol/writer.hpp"
#include "registry/matching.hpp"

namespace floe {
namespace detail {

class NotifierCore {
public:
    explicit NotifierCore(std::shared_ptr<ParticipantCore> participant) noexcept
        : participant_(std::move(participant)) {}

    Result<void> open(const std::string& name) {
        const SampleType type{{"event", sizeof(u32), alignof(u32), 0}, false, {}};
        const auto channel = participant_->with_registry([&](const EndpointContext& context) {
            return open_channel(context, {{TopicKind::events, name}, type, {}, 0});
        });
        if (!channel) return channel.error();
        const Registry& registry = participant_->registry();
        writer_ = Writer::open(registry.tables(), *channel,
                               slot_capacity(participant_->segments()[0], TopicKind::events, type));
        if (writer_) return {};
        detail::close(registry, *channel, Phase::closed);
        return registry.corruption("a channel");
    }

    void notify(u32 id) noexcept {
        if (participant_->fork_guard().inherited()) return;
        // No event subscriber is lossless, so a refresh always makes room.
        if (!writer_->has_room()) writer_->refresh();
        std::byte word[sizeof(u64)] = {};
        std::memcpy(word, &id, sizeof id);
        writer_->draw_ticket();
        writer_->commit(word, sizeof id, sizeof id, writer_->is_timed() ? publishing_time() : 0);
        writer_->wake();
    }

    void close() noexcept {
        if (participant_->fork_guard().inherited()) return;
        if (writer_) close_written(participant_->registry(), writer_->channel(), Phase::closed);
        delete this;
    }

private:
    std::shared_ptr<ParticipantCore> participant_;
    std::optional<Writer> writer_;
};

Result<Endpoint<NotifierCore>> make_notifier(const std::shared_ptr<ParticipantCore>& participant,
                                             const std::string& name) {
    Endpoint<NotifierCore> core(new NotifierCore(participant));
    FLOE_TRY(core->open(name));
    return core;
}

void close_core(NotifierCore* core) noexcept {
    close_safely(core);
}

namespace {

template <class... Wait>
Result<Event> take_event(SubscriberCore& core, Wait... timeout) noexcept {
    RawSample raw{};
    if (const Failure failure = take(core, timeout..., raw)) return *failure;
    Event event{0, raw.origin};
    std::memcpy(&event.id, raw.payload, std::min(sizeof event.id, raw.size));
    give_back(core, raw.pin);
    return event;
}

}  // namespace
}  // namespace detail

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
