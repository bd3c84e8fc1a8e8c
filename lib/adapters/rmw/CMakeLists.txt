# The ament package. It builds in a colcon workspace, against an installed floe: see docs/ros2.md.
cmake_minimum_required(VERSION 3.16)
project(rmw_floe_cpp C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(ament_cmake REQUIRED)
find_package(floe REQUIRED)
set(ros_packages rcutils rmw rosidl_runtime_c
  rosidl_typesupport_introspection_c rosidl_typesupport_introspection_cpp)
foreach(package IN LISTS ros_packages)
  find_package(${package} REQUIRED)
endforeach()
if(rmw_VERSION MATCHES "^6\\.1\\.")
  set(release humble)
elseif(rmw_VERSION MATCHES "^7\\.3\\.")
  set(release jazzy)
else()
  message(FATAL_ERROR "rmw_floe_cpp supports ROS 2 Humble and Jazzy, whose rmw is 6.1 and 7.3. This is ${rmw_VERSION}.")
endif()

file(GLOB sources CONFIGURE_DEPENDS contract/*.cpp messages/*.cpp runtime/*.cpp layer/*.cpp)
add_library(rmw_floe_cpp SHARED ${sources} layer/releases/${release}.cpp)
target_include_directories(rmw_floe_cpp PRIVATE .)
target_compile_options(rmw_floe_cpp PRIVATE -Wall -Wextra -Wshadow)
target_link_libraries(rmw_floe_cpp floe::floe)
ament_target_dependencies(rmw_floe_cpp ${ros_packages})
configure_rmw_library(rmw_floe_cpp)
# Its threads may still run when ROS unloads it at exit.
target_link_options(rmw_floe_cpp PRIVATE
  -Wl,-z,nodelete -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# So that it finds floe under any prefix.
set_target_properties(rmw_floe_cpp PROPERTIES INSTALL_RPATH "$<TARGET_FILE_DIR:floe::floe>")
install(TARGETS rmw_floe_cpp LIBRARY DESTINATION lib)

register_rmw_implementation(
  "c:rosidl_typesupport_c:rosidl_typesupport_introspection_c"
  "cpp:rosidl_typesupport_cpp:rosidl_typesupport_introspection_cpp")
ament_export_libraries(rmw_floe_cpp)
ament_export_dependencies(${ros_packages})
ament_package()
