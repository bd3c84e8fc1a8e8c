catch2 = dependency('catch2', include_type: 'system')

# One program for each directory.
test_groups = {
  'base': ['containers', 'names', 'result'],
  'protocol': ['known_races'],
  'config': ['config', 'load'],
  'crash': ['data_path', 'events', 'joining', 'memory', 'patterns', 'scribble', 'storm'],
  'endpoint': ['bad_input', 'batch', 'delivery', 'handles', 'order', 'pattern', 'payload', 'policies', 'rings', 'steady_state', 'terms', 'times'],
  'memory': ['full', 'growth', 'idle', 'pressure'],
  'platform': ['daemon', 'deaths', 'namespaces', 'files', 'mutexes', 'old_systems', 'processes', 'wall_clock'],
  'random': ['programs'],
  'registry': ['access', 'domain', 'operating', 'queueing'],
  'service': ['bindings', 'calls', 'discovery', 'giving_up'],
  'types': ['describing', 'encoding', 'matching', 'parsing', 'parts'],
  'wait': ['hand_over', 'listener', 'polling', 'priority', 'readiness', 'shutdown', 'wait_set'],
}

if imitates_qnx
  test_groups += {'qnx': ['differences']}
endif

group_helpers = {'random': ['random/actor.cpp', 'random/model.cpp']}

test_options = {
  'include_directories': [public_headers, private_headers],
  'dependencies': [catch2, system_libraries],
  'link_with': imitation,
  'cpp_args': get_option('b_sanitize') == 'none' ? [] : ['-DFLOE_SANITIZED'],
  'override_options': ['optimization=0'],
}

test_support = static_library(
  'test-support',
  'support/allocations.cpp',
  'support/domain.cpp',
  'support/every_point.cpp',
  'support/locks.cpp',
  'support/victim.cpp',
  kwargs: test_options,
)
test_main = static_library('test-main', 'support/main.cpp', 'support/process.cpp', kwargs: test_options)

test_env = {
  # A stepped `rep` instruction traps once for each byte.
  'GLIBC_TUNABLES': 'glibc.cpu.x86_rep_stosb_threshold=1000000000:glibc.cpu.x86_rep_movsb_threshold=1000000000',
  # A finding must not look like status 1, which shm-inspect gives for a problem.
  'ASAN_OPTIONS': 'abort_on_error=1',
  'TSAN_OPTIONS': 'die_after_fork=0 halt_on_error=1 suppressions=' + meson.current_source_dir() / 'support/tsan.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1 abort_on_error=1 print_stacktrace=1',
}

emulated = meson.is_cross_build() and not imitates_qnx
if emulated
  test_env += {'FLOE_EMULATED': '1'}
elif get_option('tools')
  test_env += {'TEST_SHM_INSPECT': shm_inspect.full_path()}
endif

foreach group, names : test_groups
  group_sources = group_helpers.get(group, [])
  foreach name : names
    group_sources += group / name + '_test.cpp'
  endforeach
  program = executable(
    group + '-test', group_sources, has_shared ? libc_accounts : static_accounts,
    # The library's own objects, since some tests look behind its API.
    objects: library_objects,
    link_whole: [test_support, test_main],
    # Stepping through the dynamic linker would only take time.
    link_args: ['-Wl,-z,now', '-Wl,-wrap,pthread_mutex_lock', '-Wl,-wrap,pthread_mutex_clocklock'],
    kwargs: test_options,
  )
  foreach name : names
    test(
      name, program,
      args: '/' + name + '_test.cpp', env: test_env, protocol: 'tap', suite: group, timeout: 1200,
      depends: get_option('tools') ? shm_inspect : [],
      # Single steps take a hundred times as long on a core that is busy with something else.
      is_parallel: group not in ['protocol', 'crash'] and name != 'priority',
    )
  endforeach
endforeach

# Relacy switches stacks behind a sanitizer's back, and the back end makes no difference to it.
plain_build = get_option('b_sanitize') == 'none' and not meson.is_cross_build()
if plain_build and platform == 'linux' and cpp.has_header('relacy/relacy.hpp')
  subdir('model')
endif
if not emulated
  # TSan refuses the threads of a child that a member has forked.
  if has_selftest and get_option('b_sanitize') != 'thread'
    test('selftest', floe_selftest, env: test_env, protocol: 'tap', suite: 'programs', timeout: 300)
  endif
  subdir('programs')
  subdir('c')
  subdir('python')
  subdir('embedding')
  subdir('gateway')
  subdir('recording')
  subdir('ros')
  subdir('iceoryx_c')
endif
