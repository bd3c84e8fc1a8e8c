#include "reactor.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

struct IoxWaitSet final : Handle {
    ~IoxWaitSet() override { reactor->close(); }
    bool stop() noexcept override { return reactor->close_at_exit(); }

    std::shared_ptr<Reactor> reactor = std::make_shared<Reactor>();
};

Reactor& reactor_of(iox_ws_t self) noexcept {
    return *object<IoxWaitSet>(self).reactor;
}

iox_WaitSetResult watch(iox_ws_t self, Attachment::Watch what, uint64_t id,
                        Callback callback) noexcept {
    switch (reactor_of(self).attach({what, id, callback})) {
        case Reactor::Outcome::attached: return WaitSetResult_SUCCESS;
        case Reactor::Outcome::full: return WaitSetResult_WAIT_SET_FULL;
        case Reactor::Outcome::duplicate: return WaitSetResult_ALREADY_ATTACHED;
        case Reactor::Outcome::closed: break;
    }
    return WaitSetResult_UNDEFINED_ERROR;
}

void unwatch(iox_ws_t self, void* source) noexcept {
    reactor_of(self).detach(object<Source>(source));
}

uint64_t wait_for(iox_ws_t self, Timeout timeout, iox_notification_info_t* out, uint64_t capacity,
                  uint64_t* missed) noexcept {
    const std::vector<Attachment*>& found = reactor_of(self).wait(timeout, capacity);
    const uint64_t count = std::min<uint64_t>(found.size(), capacity);
    for (std::size_t at = 0; at < count; ++at) {
        (&output(out))[at] = reinterpret_cast<iox_notification_info_t>(found[at]);
    }
    if (missed != nullptr) *missed = found.size() - count;
    return count;
}

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

iox_ws_t iox_ws_init(iox_ws_storage_t* storage) {
    return create<iox_ws_t, IoxWaitSet>(storage);
}

void iox_ws_deinit(iox_ws_t self) {
    destroy(self);
}

uint64_t iox_ws_timed_wait(iox_ws_t self, timespec timeout, iox_notification_info_t* out,
                           uint64_t capacity, uint64_t* missed) {
    // In floating point, which cannot overflow.
    const std::chrono::duration<double> length =
        std::chrono::duration<double>(timeout.tv_sec) + std::chrono::nanoseconds(timeout.tv_nsec);
    return wait_for(self, length, out, capacity, missed);
}

uint64_t iox_ws_wait(iox_ws_t self, iox_notification_info_t* out, uint64_t capacity,
                     uint64_t* missed) {
    return wait_for(self, floe::forever, out, capacity, missed);
}

uint64_t iox_ws_size(iox_ws_t self) {
    return reactor_of(self).size();
}

uint64_t iox_ws_capacity(iox_ws_t /*self*/) {
    return most_attachments;
}

void iox_ws_mark_for_destruction(iox_ws_t self) {
    reactor_of(self).interrupt();
}

iox_WaitSetResult iox_ws_attach_subscriber_state(iox_ws_t self, iox_sub_t source,
                                                 iox_SubscriberState /*only_state*/, uint64_t id,
                                                 void (*callback)(iox_sub_t)) {
    return watch(self, Attachment::Watch::state, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_subscriber_state_with_context_data(
    iox_ws_t self, iox_sub_t source, iox_SubscriberState /*only_state*/, uint64_t id,
    void (*callback)(iox_sub_t, void*), void* context) {
    return watch(self, Attachment::Watch::state, id, {callback, source, context});
}

void iox_ws_detach_subscriber_state(iox_ws_t self, iox_sub_t source,
                                    iox_SubscriberState /*only_state*/) {
    unwatch(self, source);
}

iox_WaitSetResult iox_ws_attach_subscriber_event(iox_ws_t self, iox_sub_t source,
                                                 iox_SubscriberEvent /*only_event*/, uint64_t id,
                                                 void (*callback)(iox_sub_t)) {
    return watch(self, Attachment::Watch::event, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_subscriber_event_with_context_data(
    iox_ws_t self, iox_sub_t source, iox_SubscriberEvent /*only_event*/, uint64_t id,
    void (*callback)(iox_sub_t, void*), void* context) {
    return watch(self, Attachment::Watch::event, id, {callback, source, context});
}

void iox_ws_detach_subscriber_event(iox_ws_t self, iox_sub_t source,
                                    iox_SubscriberEvent /*only_event*/) {
    unwatch(self, source);
}

iox_WaitSetResult iox_ws_attach_client_state(iox_ws_t self, iox_client_t source,
                                             iox_ClientState /*only_state*/, uint64_t id,
                                             void (*callback)(iox_client_t)) {
    return watch(self, Attachment::Watch::state, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_client_state_with_context_data(
    iox_ws_t self, iox_client_t source, iox_ClientState /*only_state*/, uint64_t id,
    void (*callback)(iox_client_t, void*), void* context) {
    return watch(self, Attachment::Watch::state, id, {callback, source, context});
}

void iox_ws_detach_client_state(iox_ws_t self, iox_client_t source,
                                iox_ClientState /*only_state*/) {
    unwatch(self, source);
}

iox_WaitSetResult iox_ws_attach_client_event(iox_ws_t self, iox_client_t source,
                                             iox_ClientEvent /*only_event*/, uint64_t id,
                                             void (*callback)(iox_client_t)) {
    return watch(self, Attachment::Watch::event, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_client_event_with_context_data(
    iox_ws_t self, iox_client_t source, iox_ClientEvent /*only_event*/, uint64_t id,
    void (*callback)(iox_client_t, void*), void* context) {
    return watch(self, Attachment::Watch::event, id, {callback, source, context});
}

void iox_ws_detach_client_event(iox_ws_t self, iox_client_t source,
                                iox_ClientEvent /*only_event*/) {
    unwatch(self, source);
}

iox_WaitSetResult iox_ws_attach_server_state(iox_ws_t self, iox_server_t source,
                                             iox_ServerState /*only_state*/, uint64_t id,
                                             void (*callback)(iox_server_t)) {
    return watch(self, Attachment::Watch::state, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_server_state_with_context_data(
    iox_ws_t self, iox_server_t source, iox_ServerState /*only_state*/, uint64_t id,
    void (*callback)(iox_server_t, void*), void* context) {
    return watch(self, Attachment::Watch::state, id, {callback, source, context});
}

void iox_ws_detach_server_state(iox_ws_t self, iox_server_t source,
                                iox_ServerState /*only_state*/) {
    unwatch(self, source);
}

iox_WaitSetResult iox_ws_attach_server_event(iox_ws_t self, iox_server_t source,
                                             iox_ServerEvent /*only_event*/, uint64_t id,
                                             void (*callback)(iox_server_t)) {
    return watch(self, Attachment::Watch::event, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_server_event_with_context_data(
    iox_ws_t self, iox_server_t source, iox_ServerEvent /*only_event*/, uint64_t id,
    void (*callback)(iox_server_t, void*), void* context) {
    return watch(self, Attachment::Watch::event, id, {callback, source, context});
}

void iox_ws_detach_server_event(iox_ws_t self, iox_server_t source,
                                iox_ServerEvent /*only_event*/) {
    unwatch(self, source);
}

iox_WaitSetResult iox_ws_attach_service_discovery_event(iox_ws_t self,
                                                        iox_service_discovery_t source,
                                                        iox_ServiceDiscoveryEvent /*only_event*/,
                                                        uint64_t id,
                                                        void (*callback)(iox_service_discovery_t)) {
    return watch(self, Attachment::Watch::event, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_service_discovery_event_with_context_data(
    iox_ws_t self, iox_service_discovery_t source, iox_ServiceDiscoveryEvent /*only_event*/,
    uint64_t id, void (*callback)(iox_service_discovery_t, void*), void* context) {
    return watch(self, Attachment::Watch::event, id, {callback, source, context});
}

void iox_ws_detach_service_discovery_event(iox_ws_t self, iox_service_discovery_t source,
                                           iox_ServiceDiscoveryEvent /*only_event*/) {
    unwatch(self, source);
}

iox_WaitSetResult iox_ws_attach_user_trigger_event(iox_ws_t self, iox_user_trigger_t source,
                                                   uint64_t id,
                                                   void (*callback)(iox_user_trigger_t)) {
    return watch(self, Attachment::Watch::event, id, {callback, source});
}

iox_WaitSetResult iox_ws_attach_user_trigger_event_with_context_data(
    iox_ws_t self, iox_user_trigger_t source, uint64_t id,
    void (*callback)(iox_user_trigger_t, void*), void* context) {
    return watch(self, Attachment::Watch::event, id, {callback, source, context});
}

void iox_ws_detach_user_trigger_event(iox_ws_t self, iox_user_trigger_t source) {
    unwatch(self, source);
}
