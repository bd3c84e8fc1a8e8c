# shm-inspect reads CDR too.
cdr_dep = declare_dependency(
  link_with: static_library(
    'cdr',
    'cdr/decoder.cpp',
    'cdr/encoder.cpp',
    'cdr/layout.cpp',
    'cdr/plan.cpp',
    'cdr/ros2msg_reader.cpp',
    dependencies: tools_common_dep,
    override_options: for_speed,
  ),
  include_directories: '.',
  dependencies: tools_common_dep,
)

# A wheel carries these in itself.
recording_lookup = {'required': has_python ? true : get_option('recording'), 'static': is_wheel}
recording_libraries = [
  dependency('libzstd', include_type: 'system', kwargs: recording_lookup),
  dependency('liblz4', include_type: 'system', kwargs: recording_lookup),
  # For its CRC-32. Not every release has a pkg-config file.
  cpp.find_library('deflate', has_headers: 'libdeflate.h', kwargs: recording_lookup),
]
foreach one : recording_libraries
  if not one.found()
    subdir_done()
  endif
endforeach

recording_needs = [cdr_dep, ros_contract_dep] + recording_libraries
recording_dep = declare_dependency(
  link_with: static_library(
    'recording',
    'cdr/ros2msg.cpp',
    'channels.cpp',
    'file.cpp',
    'join.cpp',
    'mcap/blocks.cpp',
    'mcap/catalog.cpp',
    'mcap/compression.cpp',
    'mcap/reader.cpp',
    'mcap/writer.cpp',
    'recording.cpp',
    'ros_profiles.cpp',
    'status_line.cpp',
    'stored_type.cpp',
    dependencies: recording_needs,
    override_options: for_speed,
  ),
  include_directories: '.',
  dependencies: recording_needs,
)

has_recording = get_option('tools')
if not has_recording
  subdir_done()
endif

floe_record = executable(
  'floe-record',
  'record/disk.cpp',
  'record/files.cpp',
  'record/main.cpp',
  'record/packer.cpp',
  'record/recorder.cpp',
  'record/sources.cpp',
  dependencies: [recording_dep, cli11_dep],
  override_options: for_speed,
  install: true,
  install_rpath: program_rpath,
)

floe_replay = executable(
  'floe-replay',
  'replay/audience.cpp',
  'replay/conversion.cpp',
  'replay/main.cpp',
  'replay/outlet.cpp',
  'replay/player.cpp',
  'replay/reports.cpp',
  'replay/routes.cpp',
  dependencies: [recording_dep, cli11_dep],
  override_options: for_speed,
  install: true,
  install_rpath: program_rpath,
)
