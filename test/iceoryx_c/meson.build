# The programs here link against iceoryx and Cyclone DDS as a user's do. LD_LIBRARY_PATH alone puts
# the drop-in under them.

if not iceoryx_c_package.found() or meson.is_cross_build()
  subdir_done()
endif

iceoryx_c_programs = {
  'c_args': ['-Wconversion', '-Wshadow'],
  'override_options': ['c_std=gnu11', 'optimization=0'],
}
iceoryx_c_original = [
  iceoryx_c_package.partial_dependency(includes: true, compile_args: true).as_system(),
  # By name, since a path might put an rpath before LD_LIBRARY_PATH.
  declare_dependency(link_args: '-liceoryx_binding_c'),
  dependency('threads'),
]

iceoryx_c_needed = {
  'DROP_IN': iceoryx_c_lib,
  'MEMBER': programs_member,
  'CASES': executable(
    'iox-cases',
    'call_cases.c',
    'cases.c',
    'event_cases.c',
    'floe_cases.c',
    'runtime_cases.c',
    'topic_cases.c',
    dependencies: iceoryx_c_original,
    export_dynamic: true,  # Some cases replace functions of libc.
    kwargs: iceoryx_c_programs,
  ),
}
if get_option('b_sanitize') == 'none'
  iceoryx_c_needed += {
    'STEADY_STATE': executable(
      'iox-steady-state', 'steady_state.cpp', '../support/allocations.cpp',
      include_directories: [public_headers, '..'],
      dependencies: iceoryx_c_original,
    ),
  }
endif
iceoryx_c_cyclone = dependency('CycloneDDS', version: ['>= 0.10', '< 0.11'], include_type: 'system', required: false)
if iceoryx_c_cyclone.found()
  iceoryx_c_needed += {
    'DDS_PEER': executable('dds-peer', 'dds_peer.c', dependencies: iceoryx_c_cyclone, kwargs: iceoryx_c_programs),
  }
endif
if get_option('tools')
  iceoryx_c_needed += {'SHM_INSPECT': shm_inspect}
endif

iceoryx_c_env = programs_env + test_env + {'PYTHONPATH': meson.current_source_dir() / '../programs'}
iceoryx_c_depends = []
foreach name, target : iceoryx_c_needed
  iceoryx_c_env += {'TEST_' + name: target.full_path()}
  iceoryx_c_depends += target
endforeach

# Name: [file, class, whether it may run beside others].
iceoryx_c_tests = {
  'C API on floe': ['test_cases.py', 'OnFloe', true],
  'C API on iceoryx': ['test_cases.py', 'OnIceoryx', true],
  'library': ['test_cases.py', 'Library', false],
  'ddsperf': ['test_cyclone.py', 'Ddsperf', false],
  'DDS program': ['test_cyclone.py', 'Frames', false],
}
foreach name, entry : iceoryx_c_tests
  test(
    name, programs_python,
    args: [meson.current_source_dir() / entry[0], entry[1]],
    env: iceoryx_c_env,
    depends: iceoryx_c_depends,
    is_parallel: entry[2],
    protocol: 'tap',
    suite: 'iceoryx_c',
    timeout: 300,
  )
endforeach
