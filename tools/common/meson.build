# What shm-inspect, floe-record and floe-replay share.

tool_arguments = [
  '-DFLOE_VERSION="@0@"'.format(meson.project_version()),
  # SDP 7.1 keeps std::filesystem in a library of its own.
  on_qnx ? '-DCLI11_HAS_FILESYSTEM=0' : '-DHAVE_WCSWIDTH',
]
tools_common_needs = [floe_dep, json_dep, threads_dep]
tools_common_dep = declare_dependency(
  link_with: static_library(
    'tools-common',
    'colour.cpp',
    'field_path.cpp',
    'identifiers.cpp',
    'program.cpp',
    'stop.cpp',
    'table.cpp',
    'text.cpp',
    'typeset.cpp',
    'units.cpp',
    'value.cpp',
    'value_input.cpp',
    cpp_args: tool_arguments,
    dependencies: tools_common_needs,
  ),
  compile_args: tool_arguments,
  include_directories: '.',
  dependencies: tools_common_needs,
)
