# The drop-in for iceoryx's C binding. It needs iceoryx's headers, and links none of its libraries.

iceoryx_c_package = dependency(
  'iceoryx_binding_c',
  method: 'cmake',
  modules: ['iceoryx_binding_c::iceoryx_binding_c'],
  version: ['>= 2.0', '< 2.1'],
  include_type: 'system',
  required: get_option('iceoryx_c'),
)
if not iceoryx_c_package.found()
  subdir_done()
endif

iceoryx_c_lib = shared_library(
  'iceoryx_binding_c',
  'call_header.cpp',
  'chunk.cpp',
  'client.cpp',
  'config.cpp',
  'exit.cpp',
  'inbox.cpp',
  'listener.cpp',
  'log.cpp',
  'names.cpp',
  'node.cpp',
  'notification.cpp',
  'outbox.cpp',
  'publisher.cpp',
  'reactor.cpp',
  'runtime.cpp',
  'server.cpp',
  'service_discovery.cpp',
  'source.cpp',
  'subscriber.cpp',
  'user_header.cpp',
  'user_trigger.cpp',
  'wait_set.cpp',
  dependencies: [
    floe_dep,
    iceoryx_c_package.partial_dependency(includes: true, compile_args: true).as_system(),
    dependency('threads'),
  ],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', stays_loaded],
  link_depends: 'exports.map',
  soversion: '2',
  install: true,
  # Outside the loader's path, so that only LD_LIBRARY_PATH selects it.
  install_dir: get_option('libdir') / 'floe',
  install_rpath: '$ORIGIN/..',
)
