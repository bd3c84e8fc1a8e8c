# From the bottom up, each directory depending only on those before it: base, platform, config,
# pool, channel, registry, inspect, member, wait, endpoint, and then service and discovery.

is_static = get_option('default_library') == 'static'
accounts = is_static and host_machine.system() == 'linux' ? 'files' : 'libc'

subdir('config')
error_sources = files('base/error.cpp', 'base/text.cpp')
reclaim_sources = files(
  'channel/reach.cpp', 'channel/stock.cpp', 'channel/window.cpp', 'channel/writer.cpp',
)
search_sources = files('channel/links.cpp', 'channel/sweep.cpp')

# What a message passes through.
data_path_sources = reclaim_sources + files(
  'platform/mutex.cpp',
  'platform' / platform / 'doorbell.cpp',
  'wait/callbacks.cpp',
  'wait/wait_set.cpp',
  'wait/wait_set_core.cpp',
  'endpoint/publisher_core.cpp',
  'endpoint/subscriber_core.cpp',
  'endpoint/subscriber_waits.cpp',
  'service/client.cpp',
  'service/inbox.cpp',
  'service/server.cpp',
)

# The rest, which an optimised build compiles for size.
control_sources = error_sources + config_sources + search_sources + files(
  'base/type.cpp',
  'platform/accounts.cpp',
  'platform/accounts_' + accounts + '.cpp',
  'platform/closing.cpp',
  'platform/flag_descriptor.cpp',
  'platform/grant.cpp',
  'platform/mapping_guard.cpp',
  'platform/object_file.cpp',
  'platform/objects.cpp',
  'platform/private_descriptor.cpp',
  'platform/process.cpp',
  'platform/robust_mutex.cpp',
  'platform/shared_object.cpp',
  'platform/thread.cpp',
  'platform' / platform / 'backend.cpp',
  'platform' / platform / 'domain_locks.cpp',
  'pool/segment.cpp',
  'channel/description.cpp',
  'registry/charter.cpp',
  'registry/cleanup.cpp',
  'registry/entries.cpp',
  'registry/matching.cpp',
  'registry/membership.cpp',
  'registry/registry.cpp',
  'registry/registry_mutex.cpp',
  'registry/sessions.cpp',
  'inspect/inspect.cpp',
  'inspect/pool_census.cpp',
  'inspect/snapshot.cpp',
  'member/heartbeat.cpp',
  'member/member.cpp',
  'wait/descriptor.cpp',
  'wait/timer.cpp',
  'wait/trigger.cpp',
  'wait/waitable.cpp',
  'endpoint/arguments.cpp',
  'endpoint/event.cpp',
  'endpoint/loan_source.cpp',
  'endpoint/participant.cpp',
  'endpoint/publisher_waits.cpp',
  'endpoint/sources.cpp',
  'discovery/discovery.cpp',
  'discovery/listing.cpp',
)

boost = dependency('boost', version: '>= 1.74', include_type: 'system')
boost_headers = boost.partial_dependency(includes: true, compile_args: true)
system_libraries = [dependency('threads')]
system_library_names = []
foreach name : ['acl', 'rt']
  found = cpp.find_library(name, required: name == 'acl' and host_machine.system() == 'linux')
  system_libraries += found
  system_library_names += found.found() ? [name] : []
endforeach

public_headers = include_directories('../include')
private_headers = include_directories('.')

library_options = {
  'include_directories': [public_headers, private_headers],
  'cpp_args': cpp.get_supported_arguments(
    '-mprfchw', '-fno-plt', '-fno-semantic-interposition',
    # These let the linker drop what a static program does not use.
    '-ffunction-sections', '-fdata-sections',
  ),
  'gnu_symbol_visibility': 'inlineshidden',
}
for_speed = get_option('optimization') == '3' ? ['optimization=2'] : []
for_size = get_option('optimization') in ['2', '3'] ? ['optimization=s'] : []

control_lib = static_library(
  'floe-control', control_sources,
  dependencies: [boost_headers, system_libraries],
  override_options: for_size,
  kwargs: library_options,
)

toml11 = []
if get_option('toml')
  # Distributions ship toml11 with no pkg-config file.
  toml11 = cpp.has_header('toml.hpp') ? [] : dependency('toml11')
endif
toml_lib = static_library(
  'floe-toml', get_option('toml') ? toml_sources : 'config/no_toml.cpp',
  dependencies: toml11,
  override_options: for_size,
  kwargs: library_options,
)

# Its threads may still run when a plug-in that uses it is unloaded.
stays_loaded = '-Wl,-z,nodelete'

floe_lib = library(
  'floe', data_path_sources,
  objects: [
    control_lib.extract_all_objects(recursive: false),
    toml_lib.extract_all_objects(recursive: false),
  ],
  dependencies: [boost_headers, system_libraries],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', stays_loaded],
  link_depends: 'exports.map',
  override_options: for_speed,
  version: meson.project_version(),
  install: true,
  kwargs: library_options,
)

floe_dep = declare_dependency(link_with: floe_lib, include_directories: public_headers)
meson.override_dependency('floe', floe_dep)

import('pkgconfig').generate(
  floe_lib,
  description: 'Zero-copy shared-memory transport with no broker',
)

to_prefix = '../..'
foreach part : get_option('libdir').split('/')
  to_prefix += '/..'
endforeach
configure_file(
  input: 'floe-config.cmake.in',
  output: 'floe-config.cmake',
  configuration: {
    'TO_PREFIX': to_prefix,
    'INCLUDEDIR': get_option('includedir'),
    'KIND': is_static ? 'STATIC' : 'SHARED',
    'FILE': is_static ? 'libfloe.a' : 'libfloe.so.' + meson.project_version(),
    'LIBRARIES': is_static ? ';'.join(system_library_names) : '',
  },
  install_dir: get_option('libdir') / 'cmake/floe',
)
configure_file(
  input: 'floe-config-version.cmake.in',
  output: 'floe-config-version.cmake',
  configuration: {'VERSION': meson.project_version()},
  install_dir: get_option('libdir') / 'cmake/floe',
)
