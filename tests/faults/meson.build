if not cc.has_header('CL/cl_layer.h', dependencies: opencl_dep)
  subdir_done()
endif

layer = shared_module('layer', 'build-cache.c', 'layer.c',
  dependencies: [glib_dep, opencl_dep.partial_dependency(compile_args: true)])
layer_env = run_env
layer_env.set('OPENCL_LAYERS', layer.full_path())
foreach name : ['calls', 'injection']
  test(name,
    executable('test-' + name, name + '.c',
      dependencies: [rig_dep, opencl_dep, dependency('dl')]),
    suite: name == 'calls' ? ['faults', 'plugin'] : 'faults',
    env: layer_env, depends: [layer, plugin] + samples, priority: 5,
    kwargs: tap)
endforeach
