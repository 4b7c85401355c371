# Some tests make the device fail, and are skipped without the OpenCL layer.
under_layer = is_variable('layer') ? {'env': layer_env, 'depends': [layer, plugin]} : {}
foreach name : ['arrays', 'finder']
  program = executable('test-' + name, name + '.c', dependencies: [rig_dep, lib_dep, dependency('dl')])
  test(name + '-cpu', program, args: ['-r', '/cpu'], suite: ['cpu', 'plugin'], kwargs: in_pipeline)
  test(name + '-opencl', program, args: ['-r', '/opencl'], suite: ['opencl', 'plugin'],
    kwargs: in_pipeline + under_layer)
endforeach
