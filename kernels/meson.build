kernels_include = include_directories('common', 'measure', 'objects')

# Each has a folder in lib/stages, and an OpenCL program of its own here.
stage_names = ['yuv-to-rgb', 'hold', 'smooth', 'local-background', 'running-background', 'auto-threshold',
  'objects', 'select', 'colour-gate', 'closing', 'peaks', 'strongest', 'compact']

programs = ['blobs.cl', 'gated-append.cl', 'measure.cl', 'ordered.cl', 'split.cl']
foreach name : stage_names
  programs += name + '.cl'
endforeach
kernel_sources = custom_target('kernel-source',
  input: programs,
  depend_files: files(
    'blobs/forest.cl', 'blobs/label.cl', 'blobs/measure.cl', 'blobs/pick.cl', 'blobs/sort.cl',
    'blobs/work.cl',
    'common/angle.h', 'common/arguments.h', 'common/batch.cl', 'common/blob.h',
    'common/blob-filter.h', 'common/blob-shape.h', 'common/colour.h', 'common/frame.cl',
    'common/filter.h', 'common/smooth-binomial.cl', 'common/smooth-plain.cl',
    'common/gate.cl', 'common/group.cl', 'common/histogram.cl', 'common/bins.h', 'common/list.cl',
    'common/mesh.h', 'common/mesh-fill.h', 'common/mesh-noise.h', 'common/mesh-params.h',
    'common/noise.h',
    'common/peak.h', 'common/predicate.h', 'common/records.h', 'common/running.h', 'common/strip.cl',
    'common/strip-output.cl', 'common/types.h', 'common/uint256.h', 'common/window.h',
    'common/yuv.h', 'common/background-map.h', 'common/doubles.h', 'common/held-value.h',
    'measure/aperture.h', 'measure/fit-task.h', 'measure/fit-model.h', 'measure/fit-step.h',
    'measure/fit-judge.h', 'measure/fit-sums.h', 'measure/fit-window.h', 'measure/tasks.h', 'measure/team.h', 'common/dilation.h',
    'objects/cells.h', 'objects/cover.h', 'objects/ghosts.h', 'objects/judge.h', 'objects/learn.h',
    'objects/light.h', 'objects/modes.h', 'objects/outline.h', 'objects/scene.h', 'objects/upheaval.h',
    'objects/casters.h', 'objects/gain.h', 'objects/stretch.h',
  ),
  output: 'kernel-source.c',
  command: [find_program('../tools/embed_kernels.py'), '@OUTPUT@', '@INPUT@'],
)
