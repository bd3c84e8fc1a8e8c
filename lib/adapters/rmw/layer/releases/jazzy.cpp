#include <rmw/dynamic_message_type_support.h>
#include <rmw/qos_profiles.h>
#include <rosidl_runtime_c/type_hash.h>

#include "layer/release.hpp"
#include "runtime/client.hpp"

namespace floe::ros {
namespace {

/// `best` has the values for those policies that ask for the best available.
rmw_qos_profile_t settle(rmw_qos_profile_t profile, const rmw_qos_profile_t& best) {
    if (profile.reliability == RMW_QOS_POLICY_RELIABILITY_BEST_AVAILABLE)
        profile.reliability = best.reliability;
    if (profile.durability == RMW_QOS_POLICY_DURABILITY_BEST_AVAILABLE)
        profile.durability = best.durability;
    if (profile.liveliness == RMW_QOS_POLICY_LIVELINESS_BEST_AVAILABLE)
        profile.liveliness = best.liveliness;
    if (rmw_time_equal(profile.deadline, RMW_QOS_DEADLINE_BEST_AVAILABLE))
        profile.deadline = best.deadline;
    if (rmw_time_equal(profile.liveliness_lease_duration,
                       RMW_QOS_LIVELINESS_LEASE_DURATION_BEST_AVAILABLE))
        profile.liveliness_lease_duration = best.liveliness_lease_duration;
    return profile;
}

rmw_ret_t count_on_service(const rmw_node_t* node, const char* service, Entity::Kind kind,
                           std::size_t* count) {
    return answer([&] {
        given(count, "count") =
            endpoints_on(node_of(node).context()->graph(), topic_name(service), kind).size();
    });
}

}  // namespace

rmw_ret_t init_discovery_options(rmw_init_options_t& options) {
    return rmw_discovery_options_init(&options.discovery_options, 0, &options.allocator);
}

rmw_ret_t copy_discovery_options(const rmw_init_options_t& from, rmw_init_options_t& to) {
    return rmw_discovery_options_copy(&from.discovery_options, &to.allocator,
                                      &to.discovery_options);
}

rmw_ret_t fini_discovery_options(rmw_init_options_t& options) {
    return rmw_discovery_options_fini(&options.discovery_options);
}

bool discovers_others(const rmw_init_options_t& options) {
    return options.discovery_options.automatic_discovery_range != RMW_AUTOMATIC_DISCOVERY_RANGE_OFF;
}

std::string type_hash_of(const rosidl_message_type_support_t& support) {
    if (support.get_type_hash_func == nullptr) return {};
    const rcutils_allocator_t allocator = rcutils_get_default_allocator();
    char* text = nullptr;
    if (rosidl_stringify_type_hash(support.get_type_hash_func(&support), allocator, &text) !=
        RCUTILS_RET_OK)
        throw std::bad_alloc();
    const auto release = [&](char* one) { allocator.deallocate(one, allocator.state); };
    return std::unique_ptr<char, decltype(release)>(text, release).get();
}

void set_type_hash(rmw_topic_endpoint_info_t& info, const std::string& hash) {
    if (hash.empty() ||
        rosidl_parse_type_hash_string(hash.c_str(), &info.topic_type_hash) == RCUTILS_RET_OK)
        return;
    rcutils_reset_error();
    info.topic_type_hash = rosidl_get_zero_initialized_type_hash();
}

rmw_qos_profile_t settle_for_topic(rmw_qos_profile_t profile, const Node& node,
                                   const std::string& topic, Entity::Kind kind) {
    // Most profiles ask for nothing, and are spared a look at the graph.
    const rmw_qos_profile_t plain = settle(profile, rmw_qos_profile_default);
    if (plain.reliability == profile.reliability && plain.durability == profile.durability &&
        plain.liveliness == profile.liveliness &&
        rmw_time_equal(plain.deadline, profile.deadline) &&
        rmw_time_equal(plain.liveliness_lease_duration, profile.liveliness_lease_duration)) {
        return profile;
    }
    const bool offers = kind == Entity::Kind::publisher;
    std::vector<Qos> peers;
    for (const auto& peer :
         endpoints_on(node.context()->graph(), topic,
                      offers ? Entity::Kind::subscription : Entity::Kind::publisher,
                      profile.avoid_ros_namespace_conventions))
        peers.push_back(peer->qos);
    return settle(profile, to_rmw(offers ? best_offer(peers) : best_request(peers)));
}

rmw_qos_profile_t settle_for_service(rmw_qos_profile_t profile) {
    return settle(profile, rmw_qos_profile_services_default);
}

Status* later_status(const Matches& matches, rmw_event_type_t type, Entity::Kind kind) {
    const bool offers = kind == Entity::Kind::publisher;
    if (type == (offers ? RMW_EVENT_PUBLICATION_MATCHED : RMW_EVENT_SUBSCRIPTION_MATCHED))
        return matches.matched.get();
    if (type ==
        (offers ? RMW_EVENT_PUBLISHER_INCOMPATIBLE_TYPE : RMW_EVENT_SUBSCRIPTION_INCOMPATIBLE_TYPE))
        return matches.incompatible_type.get();
    return nullptr;
}

void write_later_info(void* out, rmw_event_type_t type, const Status::Values& values) {
    if (type == RMW_EVENT_PUBLICATION_MATCHED || type == RMW_EVENT_SUBSCRIPTION_MATCHED) {
        auto& info = write_count<rmw_matched_status_t>(out, values.count);
        info.current_count = static_cast<std::size_t>(values.second.total);
        info.current_count_change = static_cast<std::int32_t>(values.second.change);
    } else {
        write_count<rmw_incompatible_type_status_t>(out, values.count);
    }
}

}  // namespace floe::ros

using namespace floe::ros;

rmw_ret_t rmw_count_clients(const rmw_node_t* node, const char* service, std::size_t* count) {
    return count_on_service(node, service, Entity::Kind::client, count);
}

rmw_ret_t rmw_count_services(const rmw_node_t* node, const char* service, std::size_t* count) {
    return count_on_service(node, service, Entity::Kind::service, count);
}

rmw_ret_t rmw_get_gid_for_client(const rmw_client_t* client, rmw_gid_t* gid) {
    return answer([&] { given(gid, "gid") = gid_of(object_of<Client>(client, "client").id()); });
}

rmw_ret_t rmw_take_dynamic_message(const rmw_subscription_t*,
                                   rosidl_dynamic_typesupport_dynamic_data_t*, bool*,
                                   rmw_subscription_allocation_t*) {
    return unsupported("dynamic messages");
}

rmw_ret_t rmw_take_dynamic_message_with_info(const rmw_subscription_t*,
                                             rosidl_dynamic_typesupport_dynamic_data_t*, bool*,
                                             rmw_message_info_t*, rmw_subscription_allocation_t*) {
    return unsupported("dynamic messages");
}

rmw_ret_t rmw_serialization_support_init(const char*, rcutils_allocator_t*,
                                         rosidl_dynamic_typesupport_serialization_support_t*) {
    return unsupported("dynamic messages");
}
