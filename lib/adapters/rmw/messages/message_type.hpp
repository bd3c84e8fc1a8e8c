#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <rosidl_runtime_c/message_type_support_struct.h>
#include <rosidl_runtime_c/service_type_support_struct.h>

#include "messages/introspection.hpp"

namespace floe::ros {

/// A ROS message type, in C or in C++. It refers to its type support, which must stay loaded.
class MessageType {
public:
    /// Throws if the type support has no introspection.
    explicit MessageType(const rosidl_message_type_support_t& support);
    explicit MessageType(AnyMembers members) : members_(members) {}

    /// Such as "sensor_msgs/msg/Image".
    std::string name() const;
    /// Of the struct.
    std::size_t size() const;

    /// Gives `size()` bytes the message's default values.
    void construct(void* message) const;

    /// Calls `use` with the `CMembers` or the `CppMembers`.
    template <class Use>
    auto visit(Use use) const {
        return std::visit([&](const auto* members) { return use(*members); }, members_);
    }

    /// For the graph, where the release has one: "RIHS01_" and hex digits.
    std::string hash;

private:
    AnyMembers members_;
};

struct ServiceType {
    /// Throws like `MessageType`.
    static ServiceType of(const rosidl_service_type_support_t& support);

    std::string name;  ///< Such as "std_srvs/srv/Empty".
    MessageType request;
    MessageType response;
};

}  // namespace floe::ros
