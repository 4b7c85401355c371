foreach name : ['frame-clock', 'linker', 'matcher']
  test(name, executable('test-' + name, name + '.c', dependencies: [lib_dep, reference_dep]),
    suite: name == 'matcher' ? ['cpu'] : ['cpu', 'one-thread'], kwargs: tap)
endforeach
