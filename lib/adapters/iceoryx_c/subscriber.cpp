#include "inbox.hpp"
#include "names.hpp"
#include "options.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

Inbox::Settings subscriber_settings(const iox_sub_options_t& options) {
    const std::uint32_t depth =
        clamp_option("queueCapacity", options.queueCapacity, 1, most_queued);
    return {{options.queueFullPolicy == QueueFullPolicy_BLOCK_PRODUCER, depth},
            clamp_option("historyRequest", options.historyRequest, 0, depth),
            options.requirePublisherHistorySupport};
}

struct IoxSubscriber final : Inbox {
    IoxSubscriber(Service name, const iox_sub_options_t& options)
        : Inbox(Kind::subscriber, name.topic(), subscriber_settings(options)),
          service(std::move(name)) {
        if (options.subscribeOnCreate) open();
    }

    ~IoxSubscriber() override { leave_reactors(); }

    Service service;
};

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

void iox_sub_options_init(iox_sub_options_t* options) {
    iox_sub_options_t defaults{};
    defaults.queueCapacity = most_queued;
    defaults.subscribeOnCreate = true;
    defaults.queueFullPolicy = QueueFullPolicy_DISCARD_OLDEST_DATA;
    seal(options, defaults);
}

bool iox_sub_options_is_initialized(const iox_sub_options_t* options) {
    return is_sealed(options);
}

iox_sub_t iox_sub_init(iox_sub_storage_t* storage, const char* service, const char* instance,
                       const char* event, const iox_sub_options_t* options) {
    return create<iox_sub_t, IoxSubscriber>(storage, Service(service, instance, event),
                                            options_or_defaults(options, iox_sub_options_init));
}

void iox_sub_deinit(iox_sub_t self) {
    destroy(self);
}

void iox_sub_subscribe(iox_sub_t self) {
    object<Inbox>(self).open();
}

void iox_sub_unsubscribe(iox_sub_t self) {
    object<Inbox>(self).close();
}

iox_SubscribeState iox_sub_get_subscription_state(iox_sub_t self) {
    switch (object<Inbox>(self).state()) {
        case Inbox::State::open: return SubscribeState_SUBSCRIBED;
        case Inbox::State::refused: return SubscribeState_WAIT_FOR_OFFER;
        case Inbox::State::closed: break;
    }
    return SubscribeState_NOT_SUBSCRIBED;
}

iox_ChunkReceiveResult iox_sub_take_chunk(iox_sub_t self, const void** payload) {
    return object<Inbox>(self).take(output(payload));
}

void iox_sub_release_chunk(iox_sub_t self, const void* payload) {
    object<Inbox>(self).release(payload);
}

void iox_sub_release_queued_chunks(iox_sub_t self) {
    object<Inbox>(self).release_queued();
}

bool iox_sub_has_chunks(iox_sub_t self) {
    return object<Inbox>(self).has_data();
}

bool iox_sub_has_lost_chunks(iox_sub_t self) {
    return object<Inbox>(self).take_loss();
}

iox_service_description_t iox_sub_get_service_description(iox_sub_t self) {
    return object<IoxSubscriber>(self).service.description();
}
