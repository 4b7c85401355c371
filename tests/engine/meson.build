have_opencl = not get_option('cpu-engine-only')
foreach name : ['selection', 'labelling']
  program = executable('test-' + name, name + '.c', 'engines.c',
    c_args: have_opencl ? ['-DHAVE_OPENCL'] : [],
    dependencies: [engine_dep, reference_dep],
  )
  foreach backend : have_opencl ? ['opencl', 'cpu'] : ['cpu']
    test(name + '-' + backend, program, args: ['-r', '/' + backend],
      suite: [backend] + (name == 'labelling' ? ['one-thread'] : []),
      priority: 10, kwargs: tap)
  endforeach
endforeach
