if not have_introspection
  subdir_done()
endif

# PyGObject belongs to the system's Python, which need not be first on PATH.
python = find_program('/usr/bin/python3', 'python3')
python_dir = get_option('python-dir')
if python_dir == ''
  python_dir = run_command(python, files('../tools/python_dir.py'),
    get_option('prefix'), check: true).stdout().strip()
endif

install_data('gi/overrides/GstPixelList.py', install_dir: python_dir / 'gi/overrides')
install_subdir('pixellist', install_dir: python_dir, exclude_directories: '__pycache__')

# The loader, PyGObject and GStreamer search /usr by themselves. Under any other
# prefix the module has to show them the library, the typelib and the plugin.
if get_option('prefix') != '/usr'
  configure_file(input: 'libdir.txt.in', output: 'libdir.txt',
    configuration: {'libdir': get_option('prefix') / get_option('libdir')},
    install_dir: python_dir / 'pixellist')
endif
