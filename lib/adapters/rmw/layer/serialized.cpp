#include "layer/serialized.hpp"

using namespace floe::ros;

const char* rmw_get_serialization_format() {
    return "cdr";
}

rmw_ret_t rmw_serialize(const void* message, const rosidl_message_type_support_t* support,
                        rmw_serialized_message_t* out) {
    return answer([&] {
        require(message, "message");
        const MessageType type = type_of(support);
        const std::size_t size = serialized_size(type, message);
        serialize(type, message, {resize(given(out, "serialized message"), size), size});
    });
}

rmw_ret_t rmw_deserialize(const rmw_serialized_message_t* in,
                          const rosidl_message_type_support_t* support, void* message) {
    return answer([&] {
        require(message, "message");
        deserialize(type_of(support), bytes_of(in), message);
    });
}
