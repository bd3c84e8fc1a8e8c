#pragma once

#include <string>

#include "cdr/layout.hpp"

namespace tools::recording::cdr {

/// A message definition in ROS 2's language, with those of the messages in it.
struct Definition {
    std::string name;  ///< Such as "car/msg/Ego".
    std::string text;
};

/// For what `encode` makes of a type with that C++ name.
Definition to_ros2msg(const Layout& layout, const std::string& type_name);

}  // namespace tools::recording::cdr
