#include "inbox.hpp"
#include "reactor.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

/// Cyclone DDS 0.10 fills in the context of a subscriber's callback only after attaching it, and
/// crashes if the callback comes first. So that is held back this long.
constexpr std::chrono::milliseconds settling_time(20);
/// History is queued before the attachment, so it is no event, and with iceoryx a late DDS reader
/// sees it only with the next sample. Here it becomes one, once Cyclone has had the time to
/// discover the writer: it discards what comes from one that it does not know.
constexpr std::chrono::milliseconds discovery_time(250);

class IoxListener final : public Handle {
public:
    IoxListener()
        : thread_([reactor = reactor_] {
              Borrower::stops_at_exit();
              reactor->run_callbacks();
          }) {}

    ~IoxListener() override {
        reactor_->close();
        if (thread_.get_id() == std::this_thread::get_id()) thread_.detach();
        if (thread_.joinable()) thread_.join();
    }

    // Not joined: a thread needs the heap's locks to end, and `exit` may have interrupted `malloc`.
    bool stop() noexcept override {
        thread_.detach();
        return reactor_->close_at_exit();
    }

    Reactor& reactor() noexcept { return *reactor_; }

private:
    std::shared_ptr<Reactor> reactor_ = std::make_shared<Reactor>();
    std::thread thread_;
};

iox_ListenerResult listen_to(iox_listener_t self, Callback callback,
                             Attachment::Time quiet_until = {},
                             Attachment::Time reminder = {}) noexcept {
    if (!callback) return ListenerResult_EMPTY_EVENT_CALLBACK;
    switch (object<IoxListener>(self).reactor().attach(
        {Attachment::Watch::event, 0, callback, quiet_until, reminder})) {
        case Reactor::Outcome::attached: return ListenerResult_SUCCESS;
        case Reactor::Outcome::full: return ListenerResult_LISTENER_FULL;
        case Reactor::Outcome::duplicate: return ListenerResult_EVENT_ALREADY_ATTACHED;
        case Reactor::Outcome::closed: break;
    }
    return ListenerResult_UNDEFINED_ERROR;
}

void stop_listening(iox_listener_t self, void* source) noexcept {
    object<IoxListener>(self).reactor().detach(object<Source>(source));
}

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

iox_listener_t iox_listener_init(iox_listener_storage_t* storage) {
    return create<iox_listener_t, IoxListener>(storage);
}

void iox_listener_deinit(iox_listener_t self) {
    destroy(self);
}

uint64_t iox_listener_size(iox_listener_t self) {
    return object<IoxListener>(self).reactor().size();
}

uint64_t iox_listener_capacity(iox_listener_t /*self*/) {
    return most_attachments;
}

iox_ListenerResult iox_listener_attach_subscriber_event(iox_listener_t self, iox_sub_t source,
                                                        iox_SubscriberEvent /*only_event*/,
                                                        void (*callback)(iox_sub_t)) {
    return listen_to(self, {callback, source});
}

iox_ListenerResult iox_listener_attach_subscriber_event_with_context_data(
    iox_listener_t self, iox_sub_t source, iox_SubscriberEvent /*only_event*/,
    void (*callback)(iox_sub_t, void*), void* context) {
    const auto now = std::chrono::steady_clock::now();
    const bool reminds = object<Inbox>(source).asks_for_history();
    return listen_to(self, {callback, source, context}, now + settling_time,
                     reminds ? now + discovery_time : Attachment::Time());
}

void iox_listener_detach_subscriber_event(iox_listener_t self, iox_sub_t source,
                                          iox_SubscriberEvent /*only_event*/) {
    stop_listening(self, source);
}

iox_ListenerResult iox_listener_attach_client_event(iox_listener_t self, iox_client_t source,
                                                    iox_ClientEvent /*only_event*/,
                                                    void (*callback)(iox_client_t)) {
    return listen_to(self, {callback, source});
}

iox_ListenerResult iox_listener_attach_client_event_with_context_data(
    iox_listener_t self, iox_client_t source, iox_ClientEvent /*only_event*/,
    void (*callback)(iox_client_t, void*), void* context) {
    return listen_to(self, {callback, source, context});
}

void iox_listener_detach_client_event(iox_listener_t self, iox_client_t source,
                                      iox_ClientEvent /*only_event*/) {
    stop_listening(self, source);
}

iox_ListenerResult iox_listener_attach_server_event(iox_listener_t self, iox_server_t source,
                                                    iox_ServerEvent /*only_event*/,
                                                    void (*callback)(iox_server_t)) {
    return listen_to(self, {callback, source});
}

iox_ListenerResult iox_listener_attach_server_event_with_context_data(
    iox_listener_t self, iox_server_t source, iox_ServerEvent /*only_event*/,
    void (*callback)(iox_server_t, void*), void* context) {
    return listen_to(self, {callback, source, context});
}

void iox_listener_detach_server_event(iox_listener_t self, iox_server_t source,
                                      iox_ServerEvent /*only_event*/) {
    stop_listening(self, source);
}

iox_ListenerResult iox_listener_attach_service_discovery_event(
    iox_listener_t self, iox_service_discovery_t source, iox_ServiceDiscoveryEvent /*only_event*/,
    void (*callback)(iox_service_discovery_t)) {
    return listen_to(self, {callback, source});
}

iox_ListenerResult iox_listener_attach_service_discovery_event_with_context_data(
    iox_listener_t self, iox_service_discovery_t source, iox_ServiceDiscoveryEvent /*only_event*/,
    void (*callback)(iox_service_discovery_t, void*), void* context) {
    return listen_to(self, {callback, source, context});
}

void iox_listener_detach_service_discovery_event(iox_listener_t self,
                                                 iox_service_discovery_t source,
                                                 iox_ServiceDiscoveryEvent /*only_event*/) {
    stop_listening(self, source);
}

iox_ListenerResult iox_listener_attach_user_trigger_event(iox_listener_t self,
                                                          iox_user_trigger_t source,
                                                          void (*callback)(iox_user_trigger_t)) {
    return listen_to(self, {callback, source});
}

iox_ListenerResult iox_listener_attach_user_trigger_event_with_context_data(
    iox_listener_t self, iox_user_trigger_t source, void (*callback)(iox_user_trigger_t, void*),
    void* context) {
    return listen_to(self, {callback, source, context});
}

void iox_listener_detach_user_trigger_event(iox_listener_t self, iox_user_trigger_t source) {
    stop_listening(self, source);
}
