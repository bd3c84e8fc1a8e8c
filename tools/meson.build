# The way from bindir to libdir, so that an installed program finds the library under any prefix,
# and after the prefix has been moved. (fs.relative_to needs Meson 1.3.)
bin_path = get_option('prefix') / get_option('bindir')
lib_path = get_option('prefix') / get_option('libdir')
shared_path = '/'
way_up = '$ORIGIN'
foreach part : bin_path.substring(1).split('/')
  if way_up == '$ORIGIN' and (lib_path + '/').startswith(shared_path + part + '/')
    shared_path += part + '/'
  else
    way_up += '/..'
  endif
endforeach
way_down = ('//' + lib_path + '/').replace('//' + shared_path, '')
program_rpath = way_up + '/' + way_down

shm_directory_argument = '-DSHM_DIRECTORY="@0@"'.format(on_qnx and not imitates_qnx ? '/dev/shmem' : '/dev/shm')

# It needs only the library. An application that embeds floe gets it only with the other tools.
has_selftest = get_option('tools') or not (meson.is_subproject() or is_wheel)
if has_selftest
  floe_selftest = executable(
    'floe-selftest',
    'selftest/checks.cpp',
    'selftest/group.cpp',
    'selftest/main.cpp',
    'selftest/peer.cpp',
    'selftest/probes.cpp',
    'selftest/probes_' + platform + '.cpp',
    cpp_args: shm_directory_argument,
    dependencies: [floe_dep, system_libraries],
    install: true,
    install_rpath: program_rpath,
  )
endif

has_recording = false
if get_option('tools')
  cli11_dep = dependency('CLI11', include_type: 'system')
endif
# Python reads values and recordings with the tools' code.
if get_option('tools') or has_python
  json_dep = dependency('nlohmann_json', include_type: 'system')
  subdir('common')
  subdir('recording')
endif
if get_option('tools')
  subdir('shm-inspect')
  subdir('gateway')
endif

# It runs the other tools from the build directory, so it is of no use on a target such as QNX.
has_demo = has_recording and not on_qnx
if has_demo
  floe_demo = executable(
    'floe-demo',
    'demo/child.cpp',
    'demo/domain.cpp',
    'demo/inspection.cpp',
    'demo/interrupt.cpp',
    'demo/main.cpp',
    'demo/meter.cpp',
    'demo/picture.cpp',
    'demo/roles.cpp',
    'demo/tool.cpp',
    cpp_args: [
      '-DSHM_INSPECT_PATH="@0@"'.format(shm_inspect.full_path()),
      '-DFLOE_RECORD_PATH="@0@"'.format(floe_record.full_path()),
      '-DFLOE_REPLAY_PATH="@0@"'.format(floe_replay.full_path()),
    ],
    dependencies: [floe_dep, json_dep, threads_dep],
  )
endif

if get_option('bench')
  subdir('bench')
endif
