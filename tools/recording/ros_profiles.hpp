#pragma once

// The QoS of a topic's publishers as a ROS 2 bag has it: a list in YAML, in a channel's metadata.

#include <string>
#include <string_view>

#include "contract/qos.hpp"

namespace tools::recording {

inline constexpr const char* ros_profiles_key = "offered_qos_profiles";

/// In Humble's form.
std::string to_ros_profiles(const floe::ros::Qos& qos);

/// What a replay offers, so that every subscription which heard one of those publishers hears it.
/// Its depth is what they kept together. The text may be anything, and in any release's form.
floe::ros::Qos offer_for(std::string_view profiles);

}  // namespace tools::recording
