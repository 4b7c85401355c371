# Built with CC=clang and -Db_sanitize=address,undefined, as tools/check does.
if cc.get_id() != 'clang' or not get_option('b_sanitize').contains('address')
  subdir_done()
endif

foreach name : ['meta', 'geometry']
  test('fuzz-' + name,
    executable('fuzz-' + name, name + '.c',
      dependencies: [private_dep, reference_dep],
      c_args: ['-fsanitize=fuzzer', '-DPLUGIN_FILE="@0@"'.format(plugin.full_path()),
        cairo_dep.found() ? '-DHAVE_OVERLAY' : []],
      link_args: '-fsanitize=fuzzer',
    ),
    # Leaks are looked for once, at the exit.
    args: ['-seed=1', '-runs=30000', '-max_len=512', '-len_control=0', '-detect_leaks=0'],
    env: {'GST_REGISTRY_DISABLE': 'yes', 'G_DEBUG': 'fatal-criticals'},
    depends: plugin, suite: 'fuzz', timeout: 300,
  )
endforeach
