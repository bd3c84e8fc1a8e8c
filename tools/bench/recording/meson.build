if has_recording
  executable('bench-recorded', 'recorded.cpp', dependencies: floe_dep, override_options: ['optimization=2'])
endif
