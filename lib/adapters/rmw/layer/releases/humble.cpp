// Humble has no discovery options, no type hashes, no "best available" and fewer events.

#include "layer/release.hpp"

namespace floe::ros {

rmw_ret_t init_discovery_options(rmw_init_options_t&) {
    return RMW_RET_OK;
}
rmw_ret_t copy_discovery_options(const rmw_init_options_t&, rmw_init_options_t&) {
    return RMW_RET_OK;
}
rmw_ret_t fini_discovery_options(rmw_init_options_t&) {
    return RMW_RET_OK;
}
bool discovers_others(const rmw_init_options_t&) {
    return true;
}

std::string type_hash_of(const rosidl_message_type_support_t&) {
    return {};
}
void set_type_hash(rmw_topic_endpoint_info_t&, const std::string&) {}

rmw_qos_profile_t settle_for_topic(rmw_qos_profile_t profile, const Node&, const std::string&,
                                   Entity::Kind) {
    return profile;
}
rmw_qos_profile_t settle_for_service(rmw_qos_profile_t profile) {
    return profile;
}

Status* later_status(const Matches&, rmw_event_type_t, Entity::Kind) {
    return nullptr;
}
void write_later_info(void*, rmw_event_type_t, const Status::Values&) {}

}  // namespace floe::ros
