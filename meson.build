project(
  'floe', 'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 0.61',
  default_options: ['cpp_std=c++17', 'buildtype=release', 'warning_level=3'],
)

cpp = meson.get_compiler('cpp')
if cpp.get_id() == 'gcc' and cpp.version().version_compare('< 8')
  error('GCC @0@ is too old: floe needs 8. Install g++-8 or later, and set CXX to it.'.format(cpp.version()))
endif
add_project_arguments('-Wconversion', '-Wshadow', language: 'cpp')
# On 32-bit ARM, GCC notes at each call that its ABI changed in version 7.1.
add_project_arguments(cpp.get_supported_arguments('-Wno-psabi'), language: 'cpp')
if get_option('b_sanitize') == 'thread'
  # GCC warns that TSan ignores fences. No ordering of data rests on one.
  add_project_arguments(cpp.get_supported_arguments('-Wno-tsan'), language: 'cpp')
endif

platform = get_option('platform')
if platform == 'auto'
  platform = host_machine.system() == 'linux' ? 'linux' : 'posix'
endif

# On QNX threads are part of libc, and some of its compiler drivers refuse -pthread.
on_qnx = host_machine.system() == 'qnx'
threads_dep = on_qnx ? declare_dependency() : dependency('threads')
imitates_qnx = meson.get_external_property('imitates_qnx', false)
imitation = []
if imitates_qnx
  subdir('test/qnx/imitation')
endif

is_wheel = get_option('python') == 'wheel'
has_python = get_option('python') != 'off'
if has_python
  python = import('python').find_installation()
  pybind11 = run_command(
    python, '-c', 'import pybind11; assert pybind11.version_info >= (2, 10); print(pybind11.get_include(), end="")',
    check: false,
  )
  has_python = pybind11.returncode() == 0
  if not has_python
    lack = 'The Python package needs pybind11 2.10 or later in ' + python.full_path()
    assert(get_option('python') == 'auto', lack + '. Install that, or set -Dpython=off.')
    message(lack + ', so it is not built or tested.')
  endif
endif

if not is_wheel
  install_subdir('include/floe', install_dir: get_option('includedir'))
endif
subdir('lib')
# An application that embeds floe gets the drop-in only if it asks.
if get_option('iceoryx_c').enabled() or not meson.is_subproject()
  subdir('lib/adapters/iceoryx_c')
else
  iceoryx_c_package = dependency('', required: false)
endif
subdir('lib/adapters/rmw')
subdir('tools')
if has_python
  subdir('lib/adapters/python/floe')
endif
if get_option('examples') or get_option('tests')
  add_languages('c', native: false)
  c99 = {'c_args': ['-Wconversion', '-Wshadow'], 'override_options': ['c_std=c99']}
endif
if get_option('examples')
  subdir('examples')
endif
if get_option('tests')
  subdir('test')
endif
