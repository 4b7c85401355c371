have_opencl = not get_option('cpu-engine-only')
selection = executable('test-selection', 'selection.c',
  c_args: have_opencl ? ['-DHAVE_OPENCL'] : [],
  dependencies: [engine_dep, reference_dep],
)
foreach backend : have_opencl ? ['opencl', 'cpu'] : ['cpu']
  test('selection-' + backend, selection, args: ['-r', '/' + backend],
    suite: backend, priority: 10, kwargs: tap)
endforeach
