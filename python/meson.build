if is_wheel
  # The library does not depend on Python's version. With it outside the package,
  # meson-python makes one wheel for all versions.
  python_dir = import('python').find_installation().get_install_dir()
  own_library_dir = get_option('libdir')
else
  # PyGObject belongs to the system's Python, which need not be first on PATH.
  python = find_program('/usr/bin/python3', 'python3')
  python_dir = get_option('python-dir')
  if python_dir == ''
    python_dir = run_command(python, files('../tools/python_dir.py'),
      get_option('prefix'), check: true).stdout().strip()
  endif
  own_library_dir = python_dir / 'pixellist'
  # A wheel gets its command from pyproject.toml.
  configure_file(input: 'pixellist.in', output: 'pixellist', install_dir: get_option('bindir'),
    install_mode: 'rwxr-xr-x',
    configuration: {'PYTHON': python.full_path(), 'PYTHON_DIR': get_option('prefix') / python_dir})
  meson.add_devenv({'PATH': meson.current_build_dir()}, method: 'prepend')
  install_man('pixellist.1')
  if have_introspection
    install_data('gi/overrides/GstPixelList.py', install_dir: python_dir / 'gi/overrides')
  endif
endif

# The module has its own copy of the library, so it needs no search path under any prefix.
# That shows only the library's names, and never those of a GLib that is linked into it.
shared_library('pixellist-python',
  link_whole: [lib_objects, vector_loops],
  link_args: ['-Wl,-Bsymbolic', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  dependencies: lib_deps,
  install: true,
  install_dir: own_library_dir,
)
install_subdir('pixellist', install_dir: python_dir,
  exclude_directories: ['__pycache__', '_command/__pycache__', '_files/__pycache__'])
