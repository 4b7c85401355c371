finder_test = executable('test-finder', 'finder.c', dependencies: rig_dep)
foreach backend : ['cpu', 'opencl']
  test('finder-' + backend, finder_test, args: ['-r', '/' + backend],
    suite: [backend, 'plugin'], kwargs: in_pipeline)
endforeach
