// What a wait set reports.

#include "reactor.hpp"

namespace floe::iox {
namespace {

const Attachment& attachment_of(iox_notification_info_t self) noexcept {
    if (self == nullptr) die("a notification is NULL; pass one that a wait gave");
    return *reinterpret_cast<const Attachment*>(self);
}

void* origin_if(iox_notification_info_t self, Source::Kind kind) noexcept {
    const Attachment& attachment = attachment_of(self);
    return attachment.kind == kind ? attachment.callback.origin() : nullptr;
}

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

uint64_t iox_notification_info_get_notification_id(iox_notification_info_t self) {
    return attachment_of(self).id;
}

void iox_notification_info_call(iox_notification_info_t self) {
    attachment_of(self).callback();
}

bool iox_notification_info_does_originate_from_subscriber(iox_notification_info_t self,
                                                          iox_sub_t source) {
    return attachment_of(self).callback.origin() == source;
}

iox_sub_t iox_notification_info_get_subscriber_origin(iox_notification_info_t self) {
    return static_cast<iox_sub_t>(origin_if(self, Source::Kind::subscriber));
}

bool iox_notification_info_does_originate_from_client(iox_notification_info_t self,
                                                      iox_client_t source) {
    return attachment_of(self).callback.origin() == source;
}

iox_client_t iox_notification_info_get_client_origin(iox_notification_info_t self) {
    return static_cast<iox_client_t>(origin_if(self, Source::Kind::client));
}

bool iox_notification_info_does_originate_from_server(iox_notification_info_t self,
                                                      iox_server_t source) {
    return attachment_of(self).callback.origin() == source;
}

iox_server_t iox_notification_info_get_server_origin(iox_notification_info_t self) {
    return static_cast<iox_server_t>(origin_if(self, Source::Kind::server));
}

bool iox_notification_info_does_originate_from_service_discovery(iox_notification_info_t self,
                                                                 iox_service_discovery_t source) {
    return attachment_of(self).callback.origin() == source;
}

iox_service_discovery_t iox_notification_info_get_service_discovery_origin(
    iox_notification_info_t self) {
    return static_cast<iox_service_discovery_t>(origin_if(self, Source::Kind::service_discovery));
}

bool iox_notification_info_does_originate_from_user_trigger(iox_notification_info_t self,
                                                            iox_user_trigger_t source) {
    return attachment_of(self).callback.origin() == source;
}

iox_user_trigger_t iox_notification_info_get_user_trigger_origin(iox_notification_info_t self) {
    return static_cast<iox_user_trigger_t>(origin_if(self, Source::Kind::user_trigger));
}
