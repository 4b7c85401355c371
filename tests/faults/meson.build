if not cc.has_header('CL/cl_layer.h', dependencies: opencl_dep)
  test('faults', find_program('echo'), args: '1..0 # SKIP No CL/cl_layer.h', kwargs: tap)
  subdir_done()
endif

layer = shared_module('layer', 'build-cache.c', 'layer.c', 'pose.c',
  dependencies: [glib_dep, opencl_dep.partial_dependency(compile_args: true)])
layer_env = run_env
layer_env.set('OPENCL_LAYERS', layer.full_path())
foreach name : ['calls', 'devices', 'injection', 'uploads']
  test(name,
    executable('test-' + name, name + '.c', include_directories: lib_include,
      dependencies: [rig_dep, opencl_dep, dependency('dl')]),
    suite: name != 'injection' ? ['faults', 'plugin'] : ['faults', 'kernels'],
    env: layer_env, depends: [layer, plugin] + samples, priority: 5,
    kwargs: tap)
endforeach

# Without the layer PoCL reads most frames in place, and uploads few.
test('memory-discrete', plugin_tests['memory'], args: ['-r', '/opencl'],
  suite: 'faults', env: layer_env, depends: [layer, plugin], kwargs: tap)
