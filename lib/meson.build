# From the bottom up, each directory depends only on those before it: base, format, platform, types,
# config, pool, protocol, reclaim, registry, memory, inspect, core, api. Adapters see only public headers.

subdir('config')
error_sources = files('base/error.cpp', 'base/text.cpp')
reclaim_sources = files(
  'protocol/cursor.cpp',
  'protocol/ring.cpp',
  'protocol/window.cpp',
  'protocol/writer.cpp',
  'reclaim/chunk_cache.cpp',
  'reclaim/eviction.cpp',
  'reclaim/reach.cpp',
)
search_sources = files('protocol/links.cpp', 'reclaim/slabs.cpp', 'reclaim/sweep.cpp')

# What a message passes through.
data_path_sources = reclaim_sources + files(
  'platform/mutex.cpp',
  'platform' / platform / 'doorbell.cpp',
  'core/wait/callbacks.cpp',
  'core/wait/wait_set.cpp',
  'core/wait/wait_set_core.cpp',
  'core/topic/parts.cpp',
  'core/topic/publisher_core.cpp',
  'core/topic/subscriber_core.cpp',
  'core/topic/subscriber_waits.cpp',
  'core/service/client.cpp',
  'core/service/connection.cpp',
  'core/service/inbox.cpp',
  'core/service/server.cpp',
)

# The rest, which an optimised build compiles for size.
control_sources = error_sources + config_sources + search_sources + files(
  'base/globs.cpp',
  'format/encoding.cpp',
  'platform/accounts.cpp',
  'platform/closing.cpp',
  'platform/flag_descriptor.cpp',
  'platform/grant.cpp',
  'platform/mapping_guard.cpp',
  'platform/musl.cpp',
  'platform/object_file.cpp',
  'platform/objects.cpp',
  'platform/private_descriptor.cpp',
  'platform/process.cpp',
  'platform/robust_mutex.cpp',
  'platform/shared_object.cpp',
  'platform/thread.cpp',
  'platform' / platform / 'access_list.cpp',
  'platform' / platform / 'backend.cpp',
  'platform' / platform / 'domain_locks.cpp',
  'platform' / platform / 'exit_bell.cpp',
  'types/checking.cpp',
  'types/coding.cpp',
  'types/comparing.cpp',
  'types/describing.cpp',
  'types/locating.cpp',
  'types/naming.cpp',
  'types/wording.cpp',
  'pool/mapped_pool.cpp',
  'pool/segment.cpp',
  'protocol/description.cpp',
  'registry/allocation.cpp',
  'registry/backlog.cpp',
  'registry/cleanup.cpp',
  'registry/death_watch.cpp',
  'registry/domain_config.cpp',
  'registry/entries.cpp',
  'registry/growth.cpp',
  'registry/matching.cpp',
  'registry/patterns.cpp',
  'registry/registration.cpp',
  'registry/registry.cpp',
  'registry/registry_mutex.cpp',
  'registry/segments.cpp',
  'registry/sessions.cpp',
  'memory/keeper.cpp',
  'memory/mending.cpp',
  'memory/relief.cpp',
  'api/inspect.cpp',
  'inspect/pool_census.cpp',
  'inspect/snapshot.cpp',
  'core/participant/heartbeat.cpp',
  'core/participant/participant_core.cpp',
  'core/participant/pool_access.cpp',
  'core/wait/descriptor.cpp',
  'core/wait/timer.cpp',
  'core/wait/trigger.cpp',
  'core/wait/waitable.cpp',
  'api/arguments.cpp',
  'core/topic/event.cpp',
  'core/topic/chunk_pressure.cpp',
  'core/topic/chunk_search.cpp',
  'core/topic/chunk_supply.cpp',
  'core/topic/shortage.cpp',
  'api/participant.cpp',
  'core/topic/publisher_life.cpp',
  'core/topic/publisher_waits.cpp',
  'core/topic/subscriber_life.cpp',
  'core/topic/subscriber_tools.cpp',
  'core/topic/feeds.cpp',
  'core/topic/pattern.cpp',
  'core/discovery/discovery.cpp',
  'core/discovery/listing.cpp',
  'core/discovery/tracer.cpp',
)

c_interface_sources = files(
  'api/c/discovery.cpp',
  'api/c/events.cpp',
  'api/c/handles.cpp',
  'api/c/messages.cpp',
  'api/c/participant.cpp',
  'api/c/services.cpp',
  'api/c/status.cpp',
  'api/c/topics.cpp',
  'api/c/types.cpp',
  'api/c/waiting.cpp',
)

# Only Boost's headers are used, and a recent Meson finds no Boost that lacks its libraries. Meson
# makes the first property of BOOST_ROOT, and the second of BOOST_INCLUDEDIR.
boost_args = []
foreach root : [] + meson.get_external_property('boost_root', [])
  boost_args += '-isystem' + root / 'include'
endforeach
foreach directory : [] + meson.get_external_property('boost_includedir', [])
  boost_args += '-isystem' + directory
endforeach
boost_headers = declare_dependency(compile_args: boost_args)
if not cpp.has_header('boost/version.hpp', dependencies: boost_headers)
  boost_headers = dependency(
    'boost', include_type: 'system',
    not_found_message: 'Install the headers of Boost, or set BOOST_INCLUDEDIR to the directory that holds boost/.',
  ).partial_dependency(includes: true, compile_args: true)
endif
boost_version = cpp.get_define('BOOST_VERSION', prefix: '#include <boost/version.hpp>', dependencies: boost_headers).to_int()
if boost_version < 106500
  error('Boost is too old: floe needs the headers of 1.65. Set BOOST_ROOT to a newer one.')
endif

system_libraries = [threads_dep]
system_library_names = []
# QNX's libc holds both. glibc's has held the first since 2.34.
foreach name : platform == 'posix' ? ['rt', 'acl'] : ['rt']
  found = cpp.find_library(name, required: name == 'acl' and not on_qnx)
  system_libraries += found
  system_library_names += found.found() ? [name] : []
endforeach

# A C program's linker does not add these by itself, which the static library needs.
uses_libcxx = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <cstddef>') != ''
cxx_runtime = ['-l' + (uses_libcxx ? 'c++' : 'stdc++'), '-lm']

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

toml11 = []
if get_option('toml')
  # Distributions ship toml11 with no pkg-config file.
  toml11 = cpp.has_header('toml.hpp') ? [] : dependency('toml11')
endif

# Name: [sources, dependencies, options]. Each is compiled once, for both libraries and the tests.
library_parts = {
  'data': [data_path_sources, boost_headers, for_speed],
  'control': [control_sources, boost_headers, for_size],
  'c': [c_interface_sources, boost_headers, for_speed],
  'toml': [get_option('toml') ? toml_sources : 'config/no_toml.cpp', toml11, for_size],
}
library_objects = []
foreach name, part : library_parts
  library_objects += static_library(
    'floe-' + name, part[0],
    dependencies: [part[1], threads_dep],
    # In a unity build Meson 1.0 asks for one object too many if the unity size divides the number
    # of sources. This size never does.
    override_options: part[2] + ['unity_size=1000'],
    kwargs: library_options,
  ).extract_all_objects(recursive: false)
endforeach

libc_accounts = files('platform/accounts_libc.cpp')
static_accounts = host_machine.system() == 'linux' ? files('platform/accounts_files.cpp') : libc_accounts
has_shared = get_option('default_library') != 'static'
has_static = get_option('default_library') != 'shared'
installed_options = library_options + {
  'objects': library_objects,
  'dependencies': system_libraries,
  'link_with': imitation,
  'install': not is_wheel,
}

# Its threads may still run when a plug-in that uses it is unloaded.
stays_loaded = '-Wl,-z,nodelete'

# `floe_lib` is the shared library if there is one.
if has_static
  floe_lib = static_library('floe', static_accounts, kwargs: installed_options)
endif
if has_shared
  floe_lib = shared_library(
    'floe', libc_accounts,
    link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', stays_loaded],
    link_depends: 'exports.map',
    version: meson.project_version(),
    kwargs: installed_options,
  )
endif

floe_dep = declare_dependency(link_with: [floe_lib, imitation], include_directories: public_headers)
meson.override_dependency('floe', floe_dep)

if is_wheel
  subdir_done()
endif

import('pkgconfig').generate(
  floe_lib,
  description: 'Zero-copy shared-memory transport with no broker',
  libraries: has_shared ? [] : cxx_runtime,
  libraries_private: [system_libraries, cxx_runtime],
)

to_prefix = '../..'
foreach part : get_option('libdir').split('/')
  to_prefix += '/..'
endforeach
if get_option('libdir').startswith('/')  # It lies outside the prefix.
  to_prefix = get_option('prefix')
endif
configure_file(
  input: 'floe-config.cmake.in',
  output: 'floe-config.cmake',
  configuration: {
    'TO_PREFIX': to_prefix,
    'INCLUDEDIR': get_option('includedir'),
    'VERSION': meson.project_version(),
    'HAS_SHARED': has_shared.to_int(),
    'HAS_STATIC': has_static.to_int(),
    'LIBRARIES': ';'.join(system_library_names + cxx_runtime),
  },
  install_dir: get_option('libdir') / 'cmake/floe',
)
configure_file(
  input: 'floe-config-version.cmake.in',
  output: 'floe-config-version.cmake',
  configuration: {'VERSION': meson.project_version()},
  install_dir: get_option('libdir') / 'cmake/floe',
)
