# rmw_floe_cpp is an ament package, which CMakeLists.txt builds. Meson builds the parts below layer/:
# the contract for the tools, and the rest for the tests.

ros_contract_dep = declare_dependency(
  link_with: static_library(
    'ros-contract', 'contract/announcement.cpp', 'contract/qos.cpp',
    dependencies: floe_dep,
    build_by_default: false,
  ),
  include_directories: '.',
  dependencies: floe_dep,
)

ros_core_sources = files(
  'messages/cdr_reader.cpp',
  'messages/cdr_writer.cpp',
  'messages/definition.cpp',
  'messages/message_type.cpp',
  'messages/plain_type.cpp',
  'runtime/client.cpp',
  'runtime/context.cpp',
  'runtime/graph.cpp',
  'runtime/inbox.cpp',
  'runtime/inbox_waiting.cpp',
  'runtime/liveliness.cpp',
  'runtime/monitor.cpp',
  'runtime/publisher.cpp',
  'runtime/service.cpp',
  'runtime/status.cpp',
  'runtime/subscription.cpp',
  'runtime/topic_queue.cpp',
  'runtime/wait_set.cpp',
  'runtime/waitable.cpp',
  'runtime/watches.cpp',
)
