kernels_include = include_directories('.')

# One program, in this order.
kernel_sources = custom_target('kernel-source',
  input: files(
    'types.h', 'predicate.h', 'peak.h', 'wide.h', 'levels.h', 'arguments.h',
    'frame.cl', 'group.cl', 'list.cl', 'append.cl', 'ordered.cl',
    'histogram.cl', 'strongest.cl',
  ),
  output: 'kernel-source.c',
  command: [find_program('../tools/embed_kernels.py'), '@OUTPUT@', '@INPUT@'],
)
