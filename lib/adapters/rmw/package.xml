<?xml version="1.0"?>
<package format="3">
  <name>rmw_floe_cpp</name>
  <version>0.1.0</version>
  <description>ROS 2's middleware interface on floe: shared memory, with no DDS and no daemon.</description>
  <maintainer email="floe@example.invalid">The floe project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <depend>rcutils</depend>
  <depend>rmw</depend>
  <depend>rosidl_runtime_c</depend>
  <depend>rosidl_typesupport_introspection_c</depend>
  <depend>rosidl_typesupport_introspection_cpp</depend>

  <member_of_group>rmw_implementation_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
