# These tests run the programs as a user does. One whose program is not built shows as skipped.

programs_member = executable('member', 'member.cpp', dependencies: [floe_dep, threads_dep])
programs_typed = executable('typed', 'typed.cpp', dependencies: [floe_dep, threads_dep], override_options: ['optimization=0'])
programs_needed = [programs_member, programs_typed]
programs_env = {
  'PYTHONDONTWRITEBYTECODE': '1',
  'TEST_MEMBER': programs_member.full_path(),
  'TEST_TYPED': programs_typed.full_path(),
  'TEST_BUILD_DIR': meson.project_build_root(),
  'TEST_CXX': '\n'.join(cpp.cmd_array() + get_option('cpp_args') + get_option('cpp_link_args')),
  'TEST_PLATFORM': platform,
  'TEST_QNX': imitates_qnx ? 'imitated' : '',
  'TEST_SANITIZE': get_option('b_sanitize'),
}
foreach directory : ['bindir', 'libdir', 'includedir']
  programs_env += {'TEST_' + directory.to_upper(): get_option('prefix') / get_option(directory)}
endforeach

if get_option('tools')
  programs_needed += shm_inspect
  programs_env += {'TEST_SHM_INSPECT': shm_inspect.full_path()}
endif
if has_selftest and get_option('b_sanitize') == 'none' and cpp.get_define('__GLIBC__', prefix: '#include <unistd.h>') != ''
  broken_system = shared_module('broken-system', 'broken_system.cpp', dependencies: cpp.find_library('dl'))
  programs_needed += [floe_selftest, broken_system]
  programs_env += {'TEST_SELFTEST': floe_selftest.full_path(), 'TEST_BROKEN_SYSTEM': broken_system.full_path()}
endif
if has_demo
  programs_needed += [floe_demo, floe_record, floe_replay]
  programs_env += {'TEST_DEMO': floe_demo.full_path()}
endif
if get_option('examples')
  programs_needed += example_programs
  programs_env += {
    'TEST_EXAMPLES': meson.project_build_root() / 'examples',
    'TEST_ASIO': 'asio' in single_examples ? 'built' : '',
    'TEST_PAINTER': opencv_dep.found() ? 'OpenCV' : 'memset',
  }
endif

# Name: [file, class, whether it may run beside others]. Those that carry frames run alone, so that
# the suite fits 64 MB of /dev/shm.
programs_tests = {
  'shm-inspect': ['test_shm_inspect_overview.py', 'Overview', true],
  'shm-inspect parts': ['test_shm_inspect_overview.py', 'Parts', true],
  'shm-inspect graph': ['test_shm_inspect_graph.py', 'Graph', true],
  'shm-inspect every command': ['test_shm_inspect_every_command.py', 'EveryCommand', true],
  'shm-inspect config': ['test_shm_inspect_config.py', 'ConfigCheck', true],
  'shm-inspect config apply': ['test_shm_inspect_config.py', 'ConfigApply', true],
  'shm-inspect suggest': ['test_shm_inspect_config.py', 'Suggest', true],
  'shm-inspect doctor': ['test_shm_inspect_doctor.py', 'Doctor', true],
  'shm-inspect doctor files': ['test_shm_inspect_doctor.py', 'Files', true],
  'shm-inspect domains': ['test_shm_inspect_domains.py', 'Domains', true],
  'shm-inspect echo hz pub': ['test_shm_inspect_samples.py', 'Samples', true],
  'shm-inspect fields': ['test_shm_inspect_types.py', 'Fields', true],
  'shm-inspect latency': ['test_shm_inspect_latency.py', 'Latency', true],
  'shm-inspect top': ['test_shm_inspect_top.py', 'Top', true],
  'shm-inspect verify': ['test_shm_inspect_verify.py', 'Verify', true],
  'shm-inspect usage': ['test_shm_inspect_usage.py', 'Usage', true],
  'selftest probes': ['test_selftest.py', 'Probes', true],
  'examples': ['test_examples.py', 'Examples', false],
  'demo': ['test_demo.py', 'Demo', false],
  'dev': ['test_dev.py', 'Dev', true],
  'suite': ['test_suite.py', 'Suite', true],
  'install': ['test_install.py', 'Files', false],
  'install pkg-config': ['test_install.py', 'PkgConfig', false],
}
programs_python = find_program('python3')
foreach name, entry : programs_tests
  test(
    name, programs_python,
    args: [meson.current_source_dir() / entry[0], entry[1]],
    env: programs_env,
    depends: programs_needed,
    is_parallel: entry[2],
    protocol: 'tap',
    suite: 'programs',
    timeout: 300,
  )
endforeach
