# The Python package. With this directory's parent in the build on PYTHONPATH, `import floe` works
# without an installation.

python_sources = []
foreach name : [
  'discovery',
  'endpoints',
  'errors',
  'events',
  'inputs',
  'layout',
  'loan',
  'memory',
  'module',
  'participant',
  'reader',
  'recordings',
  'sample',
  'services',
  'topics',
  'wait_sets',
  'writer',
]
  python_sources += '../native' / name + '.cpp'
endforeach

python_module = python.extension_module(
  '_native', python_sources,
  cpp_args: '-isystem' + pybind11.stdout(),
  # So that nothing in it can be confused with another floe in the process.
  link_args: '-Wl,--exclude-libs,ALL',
  dependencies: [python.dependency(include_type: 'system'), recording_dep],
  gnu_symbol_visibility: 'inlineshidden',
  # pybind11 takes longer to compile than all of this.
  override_options: for_speed + ['unity=on', 'unity_size=1000'],
  subdir: 'floe',
  install: is_wheel,
)

python_files = [
  '__init__.py',
  '_discovery.py',
  '_errors.py',
  '_events.py',
  '_exit.py',
  '_handles.py',
  '_native.pyi',
  '_participant.py',
  '_recording.py',
  '_services.py',
  '_shapes.py',
  '_topics.py',
  '_types.py',
  '_values.py',
  'py.typed',
]
foreach name : python_files
  configure_file(input: name, output: name, copy: true)
endforeach
if is_wheel
  python.install_sources(python_files, subdir: 'floe', pure: false)
endif
python_path = meson.current_build_dir() / '..'
