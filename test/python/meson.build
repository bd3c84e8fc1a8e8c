if not has_python
  subdir_done()
endif

python_test_env = programs_env + {'PYTHONPATH': ':'.join([python_path, meson.current_source_dir() / '../programs'])}
python_test_needs = programs_needed + python_module
if has_recording
  python_test_env += {'TEST_RECORD': floe_record.full_path()}
  python_test_needs += floe_record
endif

# Those that carry frames run alone, so that the suite fits 64 MB of /dev/shm.
foreach name : ['Values', 'Loans', 'Types', 'Endpoints', 'Process', 'Recordings', 'Examples']
  test(
    'python ' + name.to_lower(), python,
    args: [meson.current_source_dir() / 'test_' + name.to_lower() + '.py', name],
    env: python_test_env,
    depends: python_test_needs,
    is_parallel: name != 'Examples',
    protocol: 'tap',
    suite: 'python',
    timeout: 600,
  )
endforeach
