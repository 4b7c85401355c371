# PyGObject and Debian's numpy belong to the system's Python.
test_python = find_program('/usr/bin/python3', 'python3', required: false)
if not test_python.found()
  test('python', find_program('echo'), args: '1..0 # SKIP No Python', kwargs: tap)
  subdir_done()
endif

mock_cuda = shared_library('cuda', 'mock-cuda.c', soversion: '1')
python_env = run_env
python_env.set('PIXELLIST_BUILD', meson.project_build_root())
python_env.set('PYTHONDONTWRITEBYTECODE', '1')
foreach name : ['accuracy', 'batch', 'binding', 'captures', 'command', 'command_process', 'defaults', 'diffusion',
  'fit', 'gpu_arrays', 'gpu_layouts', 'layers', 'link', 'manual', 'module', 'module_pictures', 'objects', 'open',
  'open_arrays', 'open_tiff', 'open_video', 'pictures', 'real', 'records', 'released', 'runner', 'samples', 'scenes',
  'show', 'sinks', 'spots', 'tracking', 'tracks']
  test(name, test_python, args: files('run_tap.py', 'test_' + name + '.py'),
    suite: 'python', env: python_env, kwargs: tap,
    depends: [plugin, image_reader, bench, soak, mock_cuda] + samples + (have_introspection ? typelib : []))
endforeach
