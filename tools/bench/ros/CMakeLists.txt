cmake_minimum_required(VERSION 3.16)
project(floe_ros_bench C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)

set(ros_packages rclcpp sensor_msgs std_msgs std_srvs)
foreach(package ament_cmake rosidl_default_generators ${ros_packages})
  find_package(${package} REQUIRED)
endforeach()

rosidl_generate_interfaces(floe_ros_bench msg/Small.msg msg/Frame1080.msg msg/Frame4k.msg)
rosidl_get_typesupport_target(messages floe_ros_bench rosidl_typesupport_cpp)

add_executable(floe-ros-peer peer.cpp)
target_link_libraries(floe-ros-peer ${messages})
ament_target_dependencies(floe-ros-peer ${ros_packages})
install(TARGETS floe-ros-peer DESTINATION bin)
ament_package()
