opencv_dep = dependency('opencv4', method: 'pkg-config', include_type: 'system', required: false)
if not opencv_dep.found() and not meson.is_cross_build()
  # Debian's libopencv-core-dev has no pkg-config file.
  opencv_core_dep = declare_dependency(
    compile_args: '-isystem/usr/include/opencv4',
    dependencies: cpp.find_library('opencv_core', required: false),
  )
  if cpp.links('#include <opencv2/core.hpp>\nint main() { return cv::getVersionMajor(); }',
               dependencies: opencv_core_dep, name: 'OpenCV core')
    opencv_dep = opencv_core_dep
  endif
endif

example_extras = {}
if opencv_dep.found()
  example_extras += {
    'camera_publisher': declare_dependency(compile_args: '-DWITH_OPENCV', dependencies: opencv_dep),
  }
endif

example_programs = []
foreach example : ['quick', 'hello', 'camera', 'radar', 'detections']
  foreach side : ['publisher', 'subscriber']
    example_name = example + '_' + side
    example_programs += executable(
      example_name, example / side + '.cpp',
      dependencies: [floe_dep, example_extras.get(example_name, [])],
    )
  endforeach
endforeach

single_examples = [
  'batch', 'configure', 'containers', 'deadline', 'discovery', 'events', 'isolation', 'latest',
  'listener', 'no_thread', 'node', 'pattern', 'service', 'types', 'wait_set',
]
# Asio needs a patch on QNX, which has no SA_RESTART.
if not on_qnx and boost_version >= 107400
  single_examples += 'asio'
endif
foreach example : single_examples
  example_programs += executable(
    example, example + '.cpp',
    dependencies: [floe_dep, threads_dep, example == 'asio' ? boost_headers : []],
  )
endforeach

example_programs += [
  executable('imu_driver', 'imu/driver.c', dependencies: floe_dep, kwargs: c99),
  executable('imu_node', 'imu/node.cpp', dependencies: floe_dep),
  executable('c_tour', 'c_tour.c', dependencies: floe_dep, kwargs: c99),
]
