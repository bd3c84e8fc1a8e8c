// Services and their clients.

#include <cstring>

#include "layer/boundary.hpp"
#include "layer/release.hpp"
#include "runtime/client.hpp"
#include "runtime/service.hpp"

using namespace floe::ros;

namespace {

/// The guid is the client's gid.
rmw_request_id_t to_request_id(const Envelope& envelope) {
    rmw_request_id_t id{{}, envelope.sequence};
    std::memcpy(id.writer_guid, &envelope.client, sizeof envelope.client);
    return id;
}

Envelope from_request_id(const rmw_request_id_t& id) {
    Envelope envelope{0, id.sequence_number};
    std::memcpy(&envelope.client, id.writer_guid, sizeof envelope.client);
    return envelope;
}

template <class Object, class Handle>
Handle* create(const rmw_node_t* node, const rosidl_service_type_support_t* support,
               const char* service, const rmw_qos_profile_t* profile) {
    return answer_with([&]() -> Handle* {
        const Qos qos = from_rmw(settle_for_service(given(profile, "QoS profile")));
        const std::string name = topic_name(service, qos.avoids_conventions);
        auto* made = new Owner<Handle, Object>(
            name, node_of(node), name, ServiceType::of(given(support, "type support")), qos);
        made->service_name = made->text.c_str();
        return made;
    });
}

template <class Object, class Handle>
rmw_ret_t take(const Handle* handle, rmw_service_info_t* header, void* message, bool* taken) {
    return answer([&] {
        auto& object = object_of<Object>(handle, "service or client");
        require(header, "header");
        require(message, "message");
        require(taken, "taken");
        const std::optional<Envelope> info = object.take(message);
        *taken = info.has_value();
        if (info) *header = {info->sent_at, wall_time(), to_request_id(*info)};
    });
}

template <class Object, class Handle>
rmw_ret_t get_qos(const Handle* handle, rmw_qos_profile_t* profile) {
    return answer([&] {
        given(profile, "QoS profile") =
            to_rmw(object_of<Object>(handle, "service or client").qos());
    });
}

}  // namespace

rmw_service_t* rmw_create_service(const rmw_node_t* node,
                                  const rosidl_service_type_support_t* support, const char* name,
                                  const rmw_qos_profile_t* profile) {
    return create<Service, rmw_service_t>(node, support, name, profile);
}

rmw_ret_t rmw_destroy_service(rmw_node_t* node, rmw_service_t* service) {
    return destroy<Service>(node, service, "service");
}

rmw_ret_t rmw_take_request(const rmw_service_t* service, rmw_service_info_t* header, void* request,
                           bool* taken) {
    return take<Service>(service, header, request, taken);
}

rmw_ret_t rmw_send_response(const rmw_service_t* service, rmw_request_id_t* request,
                            void* response) {
    return answer([&] {
        require(response, "response");
        object_of<Service>(service, "service")
            .respond(from_request_id(given(request, "request id")), response);
    });
}

rmw_ret_t rmw_service_request_subscription_get_actual_qos(const rmw_service_t* service,
                                                          rmw_qos_profile_t* profile) {
    return get_qos<Service>(service, profile);
}

rmw_ret_t rmw_service_response_publisher_get_actual_qos(const rmw_service_t* service,
                                                        rmw_qos_profile_t* profile) {
    return get_qos<Service>(service, profile);
}

rmw_ret_t rmw_service_set_on_new_request_callback(rmw_service_t* service,
                                                  rmw_event_callback_t callback,
                                                  const void* user_data) {
    return answer([&] {
        object_of<Service>(service, "service")
            .inbox()
            .set_callback(callback_for(callback, user_data));
    });
}

rmw_client_t* rmw_create_client(const rmw_node_t* node,
                                const rosidl_service_type_support_t* support, const char* name,
                                const rmw_qos_profile_t* profile) {
    return create<Client, rmw_client_t>(node, support, name, profile);
}

rmw_ret_t rmw_destroy_client(rmw_node_t* node, rmw_client_t* client) {
    return destroy<Client>(node, client, "client");
}

rmw_ret_t rmw_send_request(const rmw_client_t* client, const void* request,
                           std::int64_t* sequence) {
    return answer([&] {
        require(request, "request");
        require(sequence, "sequence id");
        *sequence = object_of<Client>(client, "client").send(request);
    });
}

rmw_ret_t rmw_take_response(const rmw_client_t* client, rmw_service_info_t* header, void* response,
                            bool* taken) {
    return take<Client>(client, header, response, taken);
}

rmw_ret_t rmw_client_request_publisher_get_actual_qos(const rmw_client_t* client,
                                                      rmw_qos_profile_t* profile) {
    return get_qos<Client>(client, profile);
}

rmw_ret_t rmw_client_response_subscription_get_actual_qos(const rmw_client_t* client,
                                                          rmw_qos_profile_t* profile) {
    return get_qos<Client>(client, profile);
}

rmw_ret_t rmw_client_set_on_new_response_callback(rmw_client_t* client,
                                                  rmw_event_callback_t callback,
                                                  const void* user_data) {
    return answer([&] {
        object_of<Client>(client, "client").inbox().set_callback(callback_for(callback, user_data));
    });
}

rmw_ret_t rmw_service_server_is_available(const rmw_node_t* node, const rmw_client_t* client,
                                          bool* is_available) {
    return answer([&] {
        // ROS's tests want a plain error here.
        if (node == nullptr || client == nullptr || is_available == nullptr)
            throw Failure("an argument is null");
        node_of(node);
        *is_available = object_of<Client>(client, "client").has_server();
    });
}
