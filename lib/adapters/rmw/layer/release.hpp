#pragma once

// What differs between ROS's releases. Each has a file in releases/ that defines all of this, and
// any rmw functions of its own.

#include <limits>

#include <rmw/event.h>
#include <rmw/topic_endpoint_info.h>

#include "layer/boundary.hpp"
#include "runtime/watches.hpp"

namespace floe::ros {

/// Each is for one member of the options. The copy's target is zeroed, and has its allocator.
rmw_ret_t init_discovery_options(rmw_init_options_t& options);
rmw_ret_t copy_discovery_options(const rmw_init_options_t& from, rmw_init_options_t& to);
rmw_ret_t fini_discovery_options(rmw_init_options_t& options);
bool discovers_others(const rmw_init_options_t& options);

/// As in `MessageType::hash`.
std::string type_hash_of(const rosidl_message_type_support_t& support);
void set_type_hash(rmw_topic_endpoint_info_t& info, const std::string& hash);

/// Each replaces the policies that ask for the best available.
rmw_qos_profile_t settle_for_topic(rmw_qos_profile_t profile, const Node& node,
                                   const std::string& topic, Entity::Kind kind);
rmw_qos_profile_t settle_for_service(rmw_qos_profile_t profile);

/// For the events that Humble lacks. Null if this kind of endpoint has no such event.
Status* later_status(const Matches& matches, rmw_event_type_t type, Entity::Kind kind);
void write_later_info(void* out, rmw_event_type_t type, const Status::Values& values);

/// Most of rmw's counts have 32 bits, which a deadline of 1 ms fills in 25 silent days.
template <class Number>
Number saturated(std::int64_t count) {
    return static_cast<Number>(std::min<std::uint64_t>(static_cast<std::uint64_t>(count),
                                                       std::numeric_limits<Number>::max()));
}

/// For the many kinds of event info that start with a count.
template <class Info>
Info& write_count(void* out, const Status::Count& count) {
    Info& info = *static_cast<Info*>(out);
    info.total_count = saturated<decltype(info.total_count)>(count.total);
    info.total_count_change = saturated<decltype(info.total_count_change)>(count.change);
    return info;
}

}  // namespace floe::ros
