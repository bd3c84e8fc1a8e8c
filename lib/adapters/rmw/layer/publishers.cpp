#include <cstring>

#include "layer/release.hpp"
#include "layer/serialized.hpp"
#include "runtime/publisher.hpp"

using namespace floe::ros;

namespace {

Publisher& publisher_of(const rmw_publisher_t* publisher) {
    return object_of<Publisher>(publisher, "publisher");
}

Publisher& lender_of(const rmw_publisher_t* publisher) {
    if (!publisher_of(publisher).can_loan())
        throw Refusal(RMW_RET_UNSUPPORTED, "only a message of fixed size can be loaned");
    return publisher_of(publisher);
}

}  // namespace

rmw_publisher_t* rmw_create_publisher(const rmw_node_t* node,
                                      const rosidl_message_type_support_t* support,
                                      const char* topic, const rmw_qos_profile_t* profile,
                                      const rmw_publisher_options_t* options) {
    return answer_with([&]() -> rmw_publisher_t* {
        const std::string name =
            topic_name(topic, given(profile, "QoS profile").avoid_ros_namespace_conventions);
        const Qos qos =
            from_rmw(settle_for_topic(*profile, node_of(node), name, Entity::Kind::publisher));
        MessageType type = type_of(support);
        type.hash = type_hash_of(*support);
        if (given(options, "options").require_unique_network_flow_endpoints ==
            RMW_UNIQUE_NETWORK_FLOW_ENDPOINTS_STRICTLY_REQUIRED)
            throw Failure("rmw_floe_cpp has no network flows; do not require a unique one");
        auto* made = new Owner<rmw_publisher_t, Publisher>(name, node_of(node), name, type, qos);
        made->topic_name = made->text.c_str();
        made->options = *options;
        made->can_loan_messages = made->object.can_loan();
        return made;
    });
}

rmw_ret_t rmw_destroy_publisher(rmw_node_t* node, rmw_publisher_t* publisher) {
    return destroy<Publisher>(node, publisher, "publisher");
}

rmw_ret_t rmw_publish(const rmw_publisher_t* publisher, const void* message,
                      rmw_publisher_allocation_t*) {
    return answer([&] {
        require(message, "message");
        publisher_of(publisher).publish(message);
    });
}

rmw_ret_t rmw_publish_serialized_message(const rmw_publisher_t* publisher,
                                         const rmw_serialized_message_t* message,
                                         rmw_publisher_allocation_t*) {
    return answer([&] { publisher_of(publisher).publish_serialized(bytes_of(message)); });
}

rmw_ret_t rmw_borrow_loaned_message(const rmw_publisher_t* publisher,
                                    const rosidl_message_type_support_t* support, void** message) {
    return answer([&] {
        Publisher& lender = lender_of(publisher);
        require(support, "type support");
        if (given(message, "message") != nullptr) refuse_argument("message", "is on loan already");
        *message = lender.borrow();
    });
}

rmw_ret_t rmw_return_loaned_message_from_publisher(const rmw_publisher_t* publisher,
                                                   void* message) {
    return answer([&] {
        Publisher& lender = lender_of(publisher);
        require(message, "message");
        lender.give_back(message);
    });
}

rmw_ret_t rmw_publish_loaned_message(const rmw_publisher_t* publisher, void* message,
                                     rmw_publisher_allocation_t*) {
    return answer([&] {
        Publisher& lender = lender_of(publisher);
        require(message, "message");
        lender.publish_loaned(message);
    });
}

rmw_ret_t rmw_publisher_count_matched_subscriptions(const rmw_publisher_t* publisher,
                                                    std::size_t* count) {
    return answer([&] { given(count, "count") = publisher_of(publisher).subscription_count(); });
}

rmw_ret_t rmw_publisher_get_actual_qos(const rmw_publisher_t* publisher,
                                       rmw_qos_profile_t* profile) {
    return answer([&] { given(profile, "QoS profile") = to_rmw(publisher_of(publisher).qos()); });
}

rmw_ret_t rmw_publisher_assert_liveliness(const rmw_publisher_t* publisher) {
    return answer([&] { publisher_of(publisher).watch().lease.renew(); });
}

// A message is in every subscription's queue by the time that its publish returns.
rmw_ret_t rmw_publisher_wait_for_all_acked(const rmw_publisher_t* publisher, rmw_time_t) {
    return answer([&] { publisher_of(publisher); });
}

rmw_ret_t rmw_get_gid_for_publisher(const rmw_publisher_t* publisher, rmw_gid_t* gid) {
    return answer([&] { given(gid, "gid") = gid_of(publisher_of(publisher).id()); });
}

rmw_ret_t rmw_compare_gids_equal(const rmw_gid_t* one, const rmw_gid_t* other, bool* are_equal) {
    return answer([&] {
        given(are_equal, "result") =
            std::memcmp(ours(one, "gid").data, ours(other, "gid").data, sizeof one->data) == 0;
    });
}
