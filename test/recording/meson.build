# Without the two programs, the tests of those show as skipped.

recording_test_env = programs_env + test_env
recording_test_needs = programs_needed
if has_recording
  recording_drive = executable('drive', 'drive.cpp', dependencies: [floe_dep, threads_dep], override_options: ['optimization=0'])
  recording_test_needs += [floe_record, floe_replay, recording_drive]
  recording_test_env += {
    'TEST_RECORD': floe_record.full_path(),
    'TEST_REPLAY': floe_replay.full_path(),
    'TEST_DRIVE': recording_drive.full_path(),
    # tools/dev test puts them there.
    'TEST_NODE_MODULES': meson.current_build_dir() / 'node_modules',
  }

  recording_program = executable(
    'recording-test', 'cdr_test.cpp', 'mcap_test.cpp',
    include_directories: '..',
    link_whole: test_main,
    dependencies: [recording_dep, catch2],
    override_options: ['optimization=0'],
  )
  foreach name : ['cdr', 'mcap']
    test(name, recording_program, args: '/' + name + '_test.cpp', env: test_env, protocol: 'tap', suite: 'recording', timeout: 600)
  endforeach
endif

foreach file, classes : {'record': ['Content', 'Files', 'Usage'], 'replay': ['Playing', 'Foreign']}
  foreach name : classes
    test(
      file + ' ' + name.to_lower(), programs_python,
      args: [meson.current_source_dir() / 'test_' + file + '.py', name],
      env: recording_test_env,
      depends: recording_test_needs,
      protocol: 'tap',
      suite: 'recording',
      timeout: 600,
    )
  endforeach
endforeach
