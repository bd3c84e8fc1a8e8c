#include "messages/message_type.hpp"

#include <rcutils/error_handling.h>
#include <rosidl_typesupport_introspection_c/identifier.h>
#include <rosidl_typesupport_introspection_c/service_introspection.h>
#include <rosidl_typesupport_introspection_cpp/identifier.hpp>
#include <rosidl_typesupport_introspection_cpp/service_introspection.hpp>

#include "messages/failure.hpp"

namespace floe::ros {
namespace {

/// Calls `use` with the introspection of a message or a service, in whichever language it has.
template <class InC, class InCpp, class Support, class Use>
auto introspect(const Support& support, Use use) {
    std::string reasons;
    const auto find = [&](const char* identifier) -> const void* {
        const Support* found = support.func(&support, identifier);
        if (found != nullptr) return found->data;
        if (rcutils_error_is_set())
            reasons += std::string(" ") + rcutils_get_error_state()->message;
        rcutils_reset_error();
        return nullptr;
    };
    if (const void* data = find(field::typesupport_identifier))
        return use(*static_cast<const InCpp*>(data));
    if (const void* data = find(rosidl_typesupport_introspection_c__identifier))
        return use(*static_cast<const InC*>(data));
    throw Failure(
        "the type support has no introspection; build its package with "
        "rosidl_typesupport_introspection_c and _cpp." +
        reasons);
}

}  // namespace

MessageType::MessageType(const rosidl_message_type_support_t& support)
    : members_(introspect<CMembers, CppMembers>(
          support, [](const auto& members) { return AnyMembers(&members); })) {}

std::string MessageType::name() const {
    return visit([](const auto& members) { return name_of(members); });
}

std::size_t MessageType::size() const {
    return visit([](const auto& members) { return members.size_of_; });
}

void MessageType::construct(void* message) const {
    // C leaves the fields that have no default as they are.
    std::fill_n(static_cast<char*>(message), size(), 0);
    if (const auto* in_c = std::get_if<const CMembers*>(&members_)) {
        (*in_c)->init_function(message, ROSIDL_RUNTIME_C_MSG_INIT_ALL);
    } else {
        std::get<const CppMembers*>(members_)->init_function(
            message, rosidl_runtime_cpp::MessageInitialization::ALL);
    }
}

ServiceType ServiceType::of(const rosidl_service_type_support_t& support) {
    return introspect<rosidl_typesupport_introspection_c__ServiceMembers, field::ServiceMembers>(
        support, [](const auto& service) {
            return ServiceType{qualified(service.service_namespace_, service.service_name_, "/"),
                               MessageType(AnyMembers(service.request_members_)),
                               MessageType(AnyMembers(service.response_members_))};
        });
}

}  // namespace floe::ros
