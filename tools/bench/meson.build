bench_threads = dependency('threads')
iceoryx_dep = dependency(
  'iceoryx_posh',
  method: 'cmake',
  modules: ['iceoryx_posh::iceoryx_posh'],
  include_type: 'system',
)
fastdds_dep = dependency(
  'fastrtps',
  method: 'cmake',
  modules: ['fastrtps'],
  include_type: 'system',
)
bench_cyclone_dep = dependency('CycloneDDS', include_type: 'system')

bench_contenders = {
  'cyclone': [bench_cyclone_dep],
  'fastdds': [fastdds_dep],
  'floe': [floe_dep],
  'floe_c': [floe_dep],
  'floor': [],
  'iceoryx': [iceoryx_dep],
  'socket': [],
  'spsc': [boost_headers],
}
foreach name, libraries : bench_contenders
  executable(
    'bench-' + name, name + '.cpp',
    dependencies: [bench_threads] + libraries,
    # The loops around the calls must cost little in any kind of build.
    override_options: get_option('optimization') == '3' ? [] : ['optimization=2'],
  )
endforeach

subdir('gateway')
subdir('recording')
