#pragma once

#include <optional>
#include <string_view>

#include <floe/description.hpp>

namespace tools::recording::cdr {

/// A type with the CDR of the message that a ROS 2 bag defines with this name and text. Bounds are
/// left out, and a wide string becomes its numbers. The text may be anything. None if it is no
/// whole definition, or past the limits of a description.
std::optional<floe::Description> from_ros2msg(std::string_view name, std::string_view text);

}  // namespace tools::recording::cdr
