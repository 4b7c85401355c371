controller_dep = dependency('gstreamer-controller-1.0')
analytics_args = analytics_dep.found() ? ['-DHAVE_ANALYTICS'] : []
extras = {
  'blobs': {},
  'cameras': {},
  'cost': {'dependencies': dependency('dl'), 'export_dynamic': true},
  'dmabuf': {'dependencies': [dependency('dl'), gst_allocators_dep], 'export_dynamic': true},
  'element': {'dependencies': controller_dep},
  'encoder': {},
  'formats': {
    'sources': ['formats-colour.c', 'formats-fields.c', 'formats-list.c', 'formats-readers.c'],
  },
  'gl': {'c_args': '-DHAVE_GL=@0@'.format(gl_dep.found().to_int()), 'export_dynamic': true},
  'line': {},
  'memory': {
    'c_args': have_cuda ? cuda_args + '-DHAVE_CUDA' : [],
    'dependencies': have_cuda ? [opencl_dep, cuda_dep] : opencl_dep,
  },
  'meta': {
    'c_args': analytics_args,
    'dependencies': [analytics_dep, gst_allocators_dep, private_dep],
  },
  'pictures': {'c_args': '-DHAVE_PICTURES=@0@'.format(have_pictures.to_int())},
  'settings': {'c_args': analytics_args, 'dependencies': controller_dep},
  'spots': {'dependencies': private_dep},
  'stress': {'dependencies': private_dep},
  'threads': {},
  'tracks': {'c_args': analytics_args, 'dependencies': analytics_dep},
}
plugin_tests = {}
foreach name, extra : extras
  program = executable('test-' + name, name + '.c', extra.get('sources', []),
    c_args: extra.get('c_args', []),
    dependencies: [rig_dep, extra.get('dependencies', [])],
    export_dynamic: extra.get('export_dynamic', false),
  )
  plugin_tests += {name: program}
  foreach backend : ['cpu', 'opencl']
    test(name + '-' + backend, program, args: ['-r', '/' + backend],
      suite: [backend, 'plugin'] + ([name, backend] == ['formats', 'opencl'] ? ['kernels'] : []),
      kwargs: in_pipeline)
  endforeach
endforeach

# OpenGL ES reads fewer kinds of texture back.
gles_env = run_env
gles_env.set('GST_GL_API', 'gles2')
test('gles-cpu', plugin_tests['gl'], args: ['-r', '/cpu'], suite: ['cpu', 'plugin'],
  kwargs: in_pipeline + {'env': gles_env})

if cairo_dep.found()
  test('overlay-cpu', executable('test-overlay', 'overlay.c', dependencies: rig_dep),
    suite: ['cpu', 'plugin'], kwargs: in_pipeline)
endif

test('numbers',
  executable('test-numbers', 'numbers.c', '../../gst/plugin/output/numbers.c',
    '../../gst/plugin/output/digits.c', '../../gst/plugin/output/reals.c',
    include_directories: '../../gst/plugin', dependencies: [reference_dep, glib_dep, math_dep]),
  suite: ['cpu', 'one-thread'], kwargs: tap)

soak = executable('pixellist-soak', 'soak.c', dependencies: rig_dep)
