reference_dep = declare_dependency(
  link_with: static_library('reference', 'support/image.c', 'support/naive.c',
    dependencies: [glib_dep, math_dep]),
  include_directories: 'support',
)
subdir('engine')
if not get_option('cpu-engine-only')
  subdir('bench')
endif
