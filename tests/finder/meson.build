finder_test = executable('test-finder', 'finder.c',
  dependencies: [rig_dep, dependency('dl')])
test('finder-cpu', finder_test, args: ['-r', '/cpu'], suite: ['cpu', 'plugin'],
  kwargs: in_pipeline)

# One test makes the device fail, and is skipped without the OpenCL layer.
under_layer = is_variable('layer') ? {'env': layer_env, 'depends': [layer, plugin]} : {}
test('finder-opencl', finder_test, args: ['-r', '/opencl'], suite: ['opencl', 'plugin'],
  kwargs: in_pipeline + under_layer)
