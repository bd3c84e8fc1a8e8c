# The C interface, from C99. test_c.py gives each case a domain, and a C++ peer.

c_cases = executable(
  'c-cases', 'cases.c', 'misuse_cases.c', 'service_cases.c', 'topic_cases.c', 'type_cases.c', 'wait_cases.c',
  dependencies: [floe_dep, threads_dep],
  c_args: c99['c_args'] + '-D_POSIX_C_SOURCE=200809L',
  override_options: ['c_std=c99', 'optimization=0'],
)
test(
  'c', programs_python,
  args: [meson.current_source_dir() / 'test_c.py', 'Cases'],
  env: programs_env + test_env + {'PYTHONPATH': meson.current_source_dir() / '../programs', 'TEST_CASES': c_cases.full_path()},
  depends: programs_needed + c_cases,
  protocol: 'tap',
  suite: 'c',
  timeout: 600,
)
