engine_test_args = have_opencl ? ['-DHAVE_OPENCL'] : []
engine_rig = static_library('engine-rig', 'engines.c', 'stream.c', c_args: engine_test_args,
  dependencies: [lib_dep, reference_dep.partial_dependency(includes: true)])
foreach name : ['selection', 'scenes', 'objects', 'labelling']
  program = executable('test-' + name, name + '.c',
    link_with: engine_rig,
    c_args: engine_test_args,
    dependencies: [lib_dep, reference_dep],
  )
  foreach backend : have_opencl ? ['opencl', 'cpu'] : ['cpu']
    test(name + '-' + backend, program, args: ['-r', '/' + backend],
      suite: [backend, 'engine'] + (backend == 'opencl' ? ['kernels'] : []) + (name == 'labelling' ? ['one-thread'] : []),
      priority: 10, kwargs: tap)
  endforeach
endforeach
if have_opencl
  test('registers-opencl',
    executable('test-registers', 'registers.c', link_with: engine_rig,
      c_args: engine_test_args, dependencies: [lib_dep, reference_dep]),
    suite: 'opencl', kwargs: tap)
endif
test('survey-cpu',
  executable('test-survey', 'survey.c', link_with: engine_rig,
    dependencies: [lib_dep, reference_dep]),
  suite: 'cpu', kwargs: tap)
foreach name : ['fitting', 'pace']
  test(name, executable('test-' + name, name + '.c', dependencies: [lib_dep, reference_dep]),
    suite: ['cpu', 'one-thread'], kwargs: tap)
endforeach
