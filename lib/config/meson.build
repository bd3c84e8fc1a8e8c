config_sources = files('additions.cpp', 'builtin.cpp', 'check.cpp', 'default_path.cpp', 'normalise.cpp')

# `Config::load` and what only it uses. The sources above need neither these nor toml11.
toml_sources = files(
  'keys.cpp',
  'load.cpp',
  'parse.cpp',
  'read_file.cpp',
  'screen.cpp',
  'settings.cpp',
  'size.cpp',
  'spelling.cpp',
  'table.cpp',
)
