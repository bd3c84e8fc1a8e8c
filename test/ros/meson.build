# The part of rmw_floe_cpp that lies below rmw, on the distribution's rosidl.

ros_interfaces = '/usr/share/test_interface_files'
ros_libraries = [
  cpp.find_library('rosidl_runtime_c', required: get_option('ros_tests')),
  cpp.find_library('rosidl_typesupport_introspection_c', required: get_option('ros_tests')),
  cpp.find_library('rosidl_typesupport_introspection_cpp', required: get_option('ros_tests')),
  cpp.find_library('rcutils', required: get_option('ros_tests')),
  cpp.find_library('fastcdr', required: get_option('ros_tests')),
]
has_ros = find_program('rosidl', required: get_option('ros_tests')).found() and import('fs').is_dir(ros_interfaces)
# A later rosidl than Humble's or Debian 12's has this header, and cannot generate without CMake.
has_ros = has_ros and not import('fs').exists('/usr/include/rosidl_runtime_c/rosidl_runtime_c/type_hash.h')
foreach one : ros_libraries
  has_ros = has_ros and one.found()
endforeach
# Now, and not in the build, so that clang-tidy finds the headers.
has_ros = has_ros and run_command(
  programs_python, files('generate.py'), ros_interfaces, meson.current_build_dir(), files('msg/Frame.msg'),
  check: get_option('ros_tests').enabled(),
).returncode() == 0
if not has_ros
  assert(not get_option('ros_tests').enabled(), 'Install ros2-test-interface-files and rosidl 3, or set -Dros_tests=disabled.')
  test('ros', programs_python, args: ['-c', 'exit(77)'], suite: 'ros')  # It shows as skipped.
  subdir_done()
endif

# Each package of ROS has a directory of its own.
ros_includes = ['-isystem' + meson.current_build_dir()]
foreach package : [
  'rcutils', 'rosidl_runtime_c', 'rosidl_runtime_cpp', 'rosidl_typesupport_interface',
  'rosidl_typesupport_introspection_c', 'rosidl_typesupport_introspection_cpp',
]
  ros_includes += '-isystem/usr/include' / package
endforeach

ros_options = {'implicit_include_directories': false, 'override_options': ['optimization=0']}
ros_needs = [declare_dependency(compile_args: ros_includes), ros_contract_dep, ros_libraries, threads_dep]
ros_core = static_library(
  'ros-core', ros_core_sources, meson.current_build_dir() / 'test_msgs.c', meson.current_build_dir() / 'test_msgs.cpp',
  dependencies: ros_needs,
  kwargs: ros_options,
)

ros_tests = ['cdr', 'events', 'graph', 'liveliness', 'services', 'topics', 'waiting']
ros_test_sources = ['tools_test.cpp']
foreach name : ros_tests
  ros_test_sources += name + '_test.cpp'
endforeach
ros_program = executable(
  'ros-test', ros_test_sources,
  include_directories: '..',
  cpp_args: test_options['cpp_args'],
  link_with: ros_core,
  link_whole: test_main,
  dependencies: [ros_needs, catch2],
  kwargs: ros_options,
)
foreach name : ros_tests + 'tools'
  test(
    'ros ' + name, ros_program,
    args: '/' + name + '_test.cpp', env: recording_test_env, depends: recording_test_needs,
    protocol: 'tap', suite: 'ros', timeout: 600,
  )
endforeach
