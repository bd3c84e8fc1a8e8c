<?xml version="1.0"?>
<package format="3">
  <name>floe_ros_bench</name>
  <version>0.1.0</version>
  <description>The rclcpp program that run.py measures on each middleware.</description>
  <maintainer email="floe@example.invalid">The floe project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>rclcpp</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>std_srvs</depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
