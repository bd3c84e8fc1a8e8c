#include "names.hpp"
#include "options.hpp"
#include "outbox.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

struct IoxPublisher final : Handle {
    IoxPublisher(Service name, const iox_pub_options_t& options) : service(std::move(name)) {
        Outbox::Settings settings;
        settings.history =
            clamp_option("historyCapacity", options.historyCapacity, 0, most_history);
        settings.offered = options.offerOnCreate;
        settings.waits = options.subscriberTooSlowPolicy == ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER;
        outbox = std::make_unique<Outbox>(service.topic(), settings);
    }

    void leave() noexcept override { outbox->leave(); }

    Service service;
    std::unique_ptr<Outbox> outbox;
};

Outbox& outbox_of(iox_pub_t self) noexcept {
    return *object<IoxPublisher>(self).outbox;
}

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

void iox_pub_options_init(iox_pub_options_t* options) {
    iox_pub_options_t defaults{};
    defaults.offerOnCreate = true;
    defaults.subscriberTooSlowPolicy = ConsumerTooSlowPolicy_DISCARD_OLDEST_DATA;
    seal(options, defaults);
}

bool iox_pub_options_is_initialized(const iox_pub_options_t* options) {
    return is_sealed(options);
}

iox_pub_t iox_pub_init(iox_pub_storage_t* storage, const char* service, const char* instance,
                       const char* event, const iox_pub_options_t* options) {
    return create<iox_pub_t, IoxPublisher>(storage, Service(service, instance, event),
                                           options_or_defaults(options, iox_pub_options_init));
}

void iox_pub_deinit(iox_pub_t self) {
    destroy(self);
}

iox_AllocationResult iox_pub_loan_chunk(iox_pub_t self, void** payload, uint32_t size) {
    return outbox_of(self).loan({size, IOX_C_CHUNK_DEFAULT_USER_PAYLOAD_ALIGNMENT},
                                output(payload));
}

iox_AllocationResult iox_pub_loan_aligned_chunk(iox_pub_t self, void** payload, uint32_t size,
                                                uint32_t alignment) {
    return outbox_of(self).loan({size, alignment}, output(payload));
}

iox_AllocationResult iox_pub_loan_aligned_chunk_with_user_header(iox_pub_t self, void** payload,
                                                                 uint32_t size, uint32_t alignment,
                                                                 uint32_t header_size,
                                                                 uint32_t header_alignment) {
    return outbox_of(self).loan({size, alignment, header_size, header_alignment}, output(payload));
}

void iox_pub_release_chunk(iox_pub_t self, void* payload) {
    outbox_of(self).release(payload);
}

void iox_pub_publish_chunk(iox_pub_t self, void* payload) {
    outbox_of(self).send(payload);
}

void iox_pub_offer(iox_pub_t self) {
    outbox_of(self).offer();
}

void iox_pub_stop_offer(iox_pub_t self) {
    outbox_of(self).withdraw();
}

bool iox_pub_is_offered(iox_pub_t self) {
    return outbox_of(self).is_offered();
}

bool iox_pub_has_subscribers(iox_pub_t self) {
    return outbox_of(self).has_subscribers();
}

iox_service_description_t iox_pub_get_service_description(iox_pub_t self) {
    return object<IoxPublisher>(self).service.description();
}
