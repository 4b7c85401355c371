extras = {
  'element': {'dependencies': dependency('gstreamer-controller-1.0')},
  'formats': {},
  'memory': {'c_args': have_cuda ? ['-DHAVE_CUDA'] : []},
  'meta': {
    'sources': serialize_source,
    'c_args': analytics_dep.found() ? ['-DHAVE_ANALYTICS'] : [],
    'dependencies': [analytics_dep, dependency('gstreamer-allocators-1.0')],
  },
  'stress': {},
}
foreach name, extra : extras
  program = executable('test-' + name, name + '.c', extra.get('sources', []),
    c_args: extra.get('c_args', []),
    dependencies: [rig_dep, extra.get('dependencies', [])],
  )
  test(name + '-cpu', program, args: ['-r', '/cpu'], suite: 'cpu', kwargs: in_pipeline)
  test(name + '-opencl', program, args: ['-r', '/opencl'], suite: 'opencl', kwargs: in_pipeline)
endforeach

soak = executable('pixellist-soak', 'soak.c', dependencies: rig_dep)
