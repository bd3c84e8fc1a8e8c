cyclone_dep = dependency('CycloneDDS', version: '>= 0.10', required: get_option('gateway'), include_type: 'system')
idlc = find_program('idlc', required: get_option('gateway'))
have_gateway = (
  cyclone_dep.found() and idlc.found()
  and add_languages('c', native: false, required: get_option('gateway'))
)
if not have_gateway
  subdir_done()
endif

subdir('wire')

# The tests' mock peer links this too.
gateway_network_needs = [floe_dep, gateway_wire_dep, dependency('threads')]
gateway_network_dep = declare_dependency(
  link_with: static_library(
    'gateway-network',
    'codec.cpp',
    'dds.cpp',
    'flow_types.cpp',
    'network.cpp',
    'outbox.cpp',
    dependencies: gateway_network_needs,
  ),
  include_directories: '.',
  dependencies: gateway_network_needs,
)

floe_gateway = executable(
  'floe-gateway',
  'command_line.cpp',
  'exporter.cpp',
  'frame.cpp',
  'gateway.cpp',
  'host.cpp',
  'importer.cpp',
  'journal.cpp',
  'ledger.cpp',
  'main.cpp',
  'peer.cpp',
  'scrubber.cpp',
  'send_window.cpp',
  'stand_in.cpp',
  cpp_args: '-DFLOE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [gateway_network_dep, cli11_dep, json_dep, ros_contract_dep],
  install: true,
  install_rpath: program_rpath,
)
