floe_selftest = executable(
  'floe-selftest',
  'checks.cpp',
  'main.cpp',
  'peer.cpp',
  'probes.cpp',
  'probes_' + platform + '.cpp',
  cpp_args: shm_directory_argument,
  dependencies: [floe_dep, system_libraries],
  install: true,
  install_rpath: program_rpath,
)
