# Applications outside the checkout. Those that build floe again are suites that run on request.
add_test_setup('default', exclude_suites: ['rebuilds', 'packages'], is_default: not meson.is_subproject())

embedding_env = programs_env + {
  'PYTHONPATH': meson.current_source_dir() / '../programs',
  'TEST_LIBRARY': floe_lib.full_path(),
  'TEST_PYTHON': has_python ? python.full_path() : '',
}
embedding_tests = {'Symbols': 'embedding', 'Manual': 'embedding', 'Layers': 'embedding'}
if platform == 'linux'
  embedding_tests += {'Compilers': 'embedding', 'Types': 'embedding', 'CMake': 'embedding', 'Rebuilds': 'rebuilds', 'Packages': 'packages'}
endif
foreach name, suite : get_option('b_sanitize') == 'none' ? embedding_tests : {}
  test(
    name.to_lower(), programs_python,
    args: [meson.current_source_dir() / 'test_' + (name == 'Packages' ? 'rebuilds' : name.to_lower()) + '.py', name],
    env: embedding_env,
    depends: programs_needed,
    protocol: 'tap',
    suite: suite,
    timeout: 1200,
  )
endforeach
