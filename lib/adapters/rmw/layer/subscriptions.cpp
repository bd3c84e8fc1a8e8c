#include "layer/release.hpp"
#include "layer/serialized.hpp"
#include "runtime/subscription.hpp"

using namespace floe::ros;

namespace {

Subscription& subscription_of(const rmw_subscription_t* subscription) {
    return object_of<Subscription>(subscription, "subscription");
}

Subscription& borrower_of(const rmw_subscription_t* subscription) {
    if (!subscription_of(subscription).can_loan())
        throw Refusal(RMW_RET_UNSUPPORTED, "only a message of fixed size can be loaned");
    return subscription_of(subscription);
}

rmw_message_info_t to_rmw_info(const MessageInfo& info) {
    return {info.sent_at,  info.taken_at,          info.published,
            info.received, gid_of(info.publisher), false};
}

/// What the six ways to take have in common.
template <class Take>
rmw_ret_t take_into(const void* target, bool* taken, rmw_message_info_t* info, Take take) {
    return answer([&] {
        require(target, "message");
        require(taken, "taken");
        require(info, "message info");
        const std::optional<MessageInfo> found = take();
        *taken = found.has_value();
        if (found) *info = to_rmw_info(*found);
    });
}

}  // namespace

rmw_subscription_t* rmw_create_subscription(const rmw_node_t* node,
                                            const rosidl_message_type_support_t* support,
                                            const char* topic, const rmw_qos_profile_t* profile,
                                            const rmw_subscription_options_t* options) {
    return answer_with([&]() -> rmw_subscription_t* {
        const std::string name =
            topic_name(topic, given(profile, "QoS profile").avoid_ros_namespace_conventions);
        const Qos qos =
            from_rmw(settle_for_topic(*profile, node_of(node), name, Entity::Kind::subscription));
        MessageType type = type_of(support);
        type.hash = type_hash_of(*support);
        if (given(options, "options").require_unique_network_flow_endpoints ==
            RMW_UNIQUE_NETWORK_FLOW_ENDPOINTS_STRICTLY_REQUIRED)
            throw Failure("rmw_floe_cpp has no network flows; do not require a unique one");
        auto* made = new Owner<rmw_subscription_t, Subscription>(
            name, node_of(node), name, type, qos, options->ignore_local_publications);
        made->topic_name = made->text.c_str();
        made->options = *options;
        made->can_loan_messages = made->object.can_loan();
        return made;
    });
}

rmw_ret_t rmw_destroy_subscription(rmw_node_t* node, rmw_subscription_t* subscription) {
    return destroy<Subscription>(node, subscription, "subscription");
}

rmw_ret_t rmw_take_with_info(const rmw_subscription_t* subscription, void* message, bool* taken,
                             rmw_message_info_t* info, rmw_subscription_allocation_t*) {
    return take_into(message, taken, info,
                     [&] { return subscription_of(subscription).take(message); });
}

rmw_ret_t rmw_take(const rmw_subscription_t* subscription, void* message, bool* taken,
                   rmw_subscription_allocation_t*) {
    rmw_message_info_t unused;
    return rmw_take_with_info(subscription, message, taken, &unused, nullptr);
}

rmw_ret_t rmw_take_serialized_message_with_info(const rmw_subscription_t* subscription,
                                                rmw_serialized_message_t* message, bool* taken,
                                                rmw_message_info_t* info,
                                                rmw_subscription_allocation_t*) {
    return take_into(message, taken, info, [&] {
        return subscription_of(subscription).take_serialized([&](std::size_t size) {
            return resize(*message, size);
        });
    });
}

rmw_ret_t rmw_take_serialized_message(const rmw_subscription_t* subscription,
                                      rmw_serialized_message_t* message, bool* taken,
                                      rmw_subscription_allocation_t*) {
    rmw_message_info_t unused;
    return rmw_take_serialized_message_with_info(subscription, message, taken, &unused, nullptr);
}

rmw_ret_t rmw_take_loaned_message_with_info(const rmw_subscription_t* subscription, void** message,
                                            bool* taken, rmw_message_info_t* info,
                                            rmw_subscription_allocation_t*) {
    return take_into(message, taken, info,
                     [&] { return borrower_of(subscription).take_loaned(*message); });
}

rmw_ret_t rmw_take_loaned_message(const rmw_subscription_t* subscription, void** message,
                                  bool* taken, rmw_subscription_allocation_t*) {
    rmw_message_info_t unused;
    return rmw_take_loaned_message_with_info(subscription, message, taken, &unused, nullptr);
}

rmw_ret_t rmw_return_loaned_message_from_subscription(const rmw_subscription_t* subscription,
                                                      void* message) {
    return answer([&] {
        Subscription& borrower = borrower_of(subscription);
        require(message, "message");
        borrower.give_back(message);
    });
}

rmw_ret_t rmw_take_sequence(const rmw_subscription_t* subscription, std::size_t count,
                            rmw_message_sequence_t* messages, rmw_message_info_sequence_t* infos,
                            std::size_t* taken, rmw_subscription_allocation_t*) {
    return answer([&] {
        Subscription& source = subscription_of(subscription);
        require(taken, "taken");
        if (count == 0 || count > given(messages, "messages").capacity ||
            count > given(infos, "message infos").capacity)
            refuse_argument("count", "is 0, or more than the sequences hold");
        for (*taken = messages->size = infos->size = 0; *taken < count;
             messages->size = infos->size = ++*taken) {
            const auto info = source.take(messages->data[*taken]);
            if (!info) break;
            infos->data[*taken] = to_rmw_info(*info);
        }
    });
}

rmw_ret_t rmw_subscription_count_matched_publishers(const rmw_subscription_t* subscription,
                                                    std::size_t* count) {
    return answer([&] { given(count, "count") = subscription_of(subscription).publisher_count(); });
}

rmw_ret_t rmw_subscription_get_actual_qos(const rmw_subscription_t* subscription,
                                          rmw_qos_profile_t* profile) {
    return answer(
        [&] { given(profile, "QoS profile") = to_rmw(subscription_of(subscription).qos()); });
}

rmw_ret_t rmw_subscription_set_on_new_message_callback(rmw_subscription_t* subscription,
                                                       rmw_event_callback_t callback,
                                                       const void* user_data) {
    return answer([&] {
        subscription_of(subscription).inbox().set_callback(callback_for(callback, user_data));
    });
}
