add_project_arguments('-D__QNX__', '-include', meson.current_source_dir() / 'qnx.h', language: 'cpp')
imitation = shared_library(
  'qnx-imitation', 'clock.cpp', 'memory.cpp', 'mutex.cpp', 'semaphore.cpp',
  dependencies: [dependency('threads'), cpp.find_library('dl')],
)
