kernels_include = include_directories('common')

# Each has a folder in gst/engine/stages, and an OpenCL program of its own here.
stage_names = ['auto-threshold', 'select', 'peaks', 'strongest', 'compact']

programs = ['blobs.cl']
foreach name : stage_names
  programs += name + '.cl'
endforeach
kernel_sources = custom_target('kernel-source',
  input: programs,
  depend_files: files(
    'blobs/label.cl', 'blobs/measure.cl', 'blobs/pick.cl', 'blobs/work.cl',
    'common/angle.h', 'common/arguments.h', 'common/batch.cl', 'common/blob.h',
    'common/blob-filter.h', 'common/blob-shape.h', 'common/frame.cl', 'common/group.cl',
    'common/histogram.cl', 'common/levels.h', 'common/list.cl', 'common/peak.h',
    'common/predicate.h', 'common/types.h', 'common/uint256.h',
  ),
  output: 'kernel-source.c',
  command: [find_program('../tools/embed_kernels.py'), '@OUTPUT@', '@INPUT@'],
)
