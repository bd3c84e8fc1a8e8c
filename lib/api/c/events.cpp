#include "api/c/handles.hpp"
#include "api/c/options.hpp"
#include "floe/participant.hpp"

using namespace floe::detail::c;

namespace floe::detail::c {
namespace {

struct OpenEventSubscriber {
    Waitable& source() const noexcept { return Access::source(subscriber); }

    EventSubscriber subscriber;
};

}  // namespace
}  // namespace floe::detail::c

floe_status floe_notifier_open(floe_participant* participant, const char* name,
                               floe_notifier** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(name);
    return open_handle<floe::Notifier>(out, [&] { return self->notifier(name); });
}

floe_status floe_notify(floe_notifier* notifier, uint32_t id) {
    FLOE_LOOK_UP(floe::Notifier, open, notifier);
    open->notify(id);
    return FLOE_OK;
}

floe_status floe_event_subscriber_open(floe_participant* participant, const char* name,
                                       floe_event_subscriber** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(name);
    return open_handle<OpenEventSubscriber>(out, [&]() -> floe::Result<OpenEventSubscriber> {
        auto opened = self->event_subscriber(name);
        FLOE_TRY(opened);
        return OpenEventSubscriber{std::move(*opened)};
    });
}

floe_status floe_event_take(floe_event_subscriber* subscriber, floe_duration timeout,
                            floe_event* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenEventSubscriber, open, subscriber);
    const auto event =
        timeout <= 0 ? open->subscriber.take() : open->subscriber.take(to_timeout(timeout));
    if (!event) return fail(event.error());
    *out = {event->id, event->origin};
    return FLOE_OK;
}

floe_status floe_event_subscriber_lost(floe_event_subscriber* subscriber, uint64_t* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenEventSubscriber, open, subscriber);
    *out = open->subscriber.lost();
    return FLOE_OK;
}
