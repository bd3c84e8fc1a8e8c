# Without the gateway, or without root, these show as skipped.

gateway_test_env = {
  'PYTHONDONTWRITEBYTECODE': '1',
  'TEST_SANITIZE': get_option('b_sanitize'),
  'TSAN_OPTIONS': 'halt_on_error=1 suppressions=' + meson.current_source_dir() / 'tsan.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1 print_stacktrace=1',
}
gateway_test_needs = []
if get_variable('have_gateway', false)
  gateway_application = executable('application', 'application.cpp', dependencies: floe_dep)
  gateway_faulty_peer = executable('faulty-peer', 'faulty_peer.cpp', dependencies: gateway_network_dep)
  gateway_test_needs = [floe_gateway, gateway_application, gateway_faulty_peer, programs_typed, shm_inspect]
  gateway_test_env += {
    'TEST_GATEWAY': floe_gateway.full_path(),
    'TEST_APPLICATION': gateway_application.full_path(),
    'TEST_TYPED': programs_typed.full_path(),
    'TEST_SHM_INSPECT': shm_inspect.full_path(),
    'TEST_FAULTY_PEER': gateway_faulty_peer.full_path(),
  }
endif

foreach name : ['Forwarding', 'History', 'Trouble', 'Lossless', 'Refusals', 'Types', 'Usage']
  test(
    'gateway ' + name.to_lower(), find_program('python3'),
    args: [meson.current_source_dir() / 'test_gateway.py', name],
    env: gateway_test_env,
    depends: gateway_test_needs,
    protocol: 'tap',
    suite: 'gateway',
    timeout: 600,
  )
endforeach
