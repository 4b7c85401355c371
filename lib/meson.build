# libpixellist. It is given GLib and OpenCL's headers only, so no header of
# GStreamer's or from gst/ can be included.
lib_include = [include_directories('.'), kernels_include]

# The loops are vectorised only at -O3. It is given as a flag, since a packager's
# -O2 in CFLAGS would outrank Meson's option. Builds at -O1 or -Og, which are for
# checkers and debuggers, keep their level and compile five times as fast.
lib_args = get_option('optimization') in ['1', 'g'] ? [] : ['-O3']
# The first two let loops with square roots be vectorised, and change no result.
# The last keeps the rounding of a blob's shape the same as on OpenCL.
lib_args += ['-fno-math-errno', '-fno-trapping-math', '-ffp-contract=off']
# No function is replaced from outside, so each may be inlined, and is called directly.
lib_args += '-fno-semantic-interposition'

instruction_sets = {'baseline': []}
has_avx = host_machine.cpu_family() == 'x86_64' and get_option('instruction-sets') == 'all'
if has_avx
  avx2 = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt', '-mtune=haswell']
  instruction_sets += {
    'avx2': avx2,
    'avx512': avx2 + ['-mavx512bw', '-mavx512vl', '-mavx512vbmi', '-mavx512vbmi2',
      '-mprefer-vector-width=512'],
  }
endif
vector_sources = {
  # Words of bits are handled faster one by one than packed into vectors.
  'rows': {'source': 'cpu/rows.c', 'args': ['-fno-tree-slp-vectorize']},
  # Indices of set bits are stored faster one by one than packed into vectors.
  'q8_loops': {'source': 'cpu/q8-loops.c', 'args': ['-fno-tree-slp-vectorize']},
  'mesh_loops': {'source': 'stages/local-background/cpu-loops.c', 'args': []},
  'yuv_loop': {'source': 'stages/yuv-to-rgb/cpu-loop.c', 'args': []},
  # Clang cannot vectorise what it has been asked to once a sanitizer has been at it.
  'scene_loops': {'source': 'stages/objects/cpu-loops.c', 'args': cc.get_supported_arguments('-Wno-pass-failed')},
  'fit_loop': {'source': 'measure/cpu-loop.c', 'args': []},
  'colours': {'source': 'cpu/colours.c', 'args': []},
  # Packing a blob's separate sums into vectors would cost a third more.
  'runs': {'source': 'blobs/runs.c', 'args': ['-fno-tree-slp-vectorize']},
}
vector_loops = []
foreach name, flags : instruction_sets
  foreach kind, loops : vector_sources
    vector_loops += static_library(kind + '-' + name, loops['source'],
      c_args: lib_args + flags + loops['args']
        + ['-DPXL_@0@=pxl_@1@_@2@'.format(kind.to_upper(), kind, name)],
      include_directories: lib_include,
      dependencies: glib_dep,
    )
  endforeach
endforeach

vector_loops += static_library('instruction-sets', 'cpu/instruction-sets.c',
  c_args: lib_args + (has_avx ? ['-DHAVE_AVX'] : []),
  include_directories: lib_include,
  dependencies: glib_dep,
)

lib_sources = files(
  'blobs/blobs.c', 'blobs/cpu.c', 'blobs/cutter.c', 'blobs/split.c', 'blobs/summits.c',
  'core/advice.c', 'core/background.c', 'core/columns.c', 'core/option-values.c', 'core/options.c', 'core/reference.c',
  'core/reporter.c', 'core/result.c', 'core/scratch.c', 'core/sort.c', 'line/line.c', 'tracks/track-session.c',
  'core/engine.c', 'core/fork.c', 'core/frame.c', 'core/history.c', 'core/log.c', 'core/match.c',
  'core/held-frame.c', 'core/plan.c', 'core/quantile.c', 'core/settings.c', 'core/stages.c',
  'auto/pace.c', 'measure/field.c', 'measure/groups.c', 'spots/box-grid.c',
  'cpu/band-lists.c', 'cpu/cpu.c', 'cpu/parallel.c', 'cpu/points.c', 'cpu/task.c', 'cpu/team.c',
  'cpu/borders.c', 'cpu/plain-filter.c', 'cpu/q8.c', 'stages/local-background/cpu-probes.c',
  'stages/local-background/cpu-surface.c',
  'stages/select/cpu-q8.c', 'stages/select/cpu-screen.c', 'stages/peaks/cpu-list.c', 'stages/objects/params.c',
  'detect.c', 'objects/choices.c', 'spots/choices.c',
  'tracks/answers.c', 'tracks/assigner.c', 'tracks/census.c', 'tracks/chains.c', 'tracks/expect.c',
  'tracks/frame-clock.c', 'tracks/habits.c',
  'tracks/leftovers.c', 'tracks/linker.c', 'tracks/matcher.c', 'tracks/outlook.c', 'tracks/rows.c',
  'tracks/path-search.c', 'tracks/spot-grid.c', 'tracks/spot-tree.c', 'tracks/sightings.c',
)
foreach name : stage_names
  lib_sources += files('stages' / name / 'cpu.c')
endforeach
lib_deps = [glib_dep, math_dep]
if have_opencl
  lib_sources += [kernel_sources, files(
    'array-finder.c', 'batch.c', 'binding.c', 'real/array.c', 'real/blobs.c', 'real/frame.c',
    'real/points.c', 'real/scale.c', 'real/survey.c', 'real/values.c',
    'auto/standby.c', 'context.c', 'cuda/driver.c', 'cuda/relay.c', 'finder.c', 'blobs/opencl.c', 'opencl/loader.c',
    'results/blob-result.c', 'results/job-result.c', 'results/pending-results.c',
    'results/deferred.c', 'results/device-blobs.c', 'results/host-blobs.c', 'core/crew.c', 'tracks/track-queue.c',
    'tracks/ready-grid.c',
    'results/spot-result.c', 'results/stats.c', 'selector.c',
    'measure/cpu.c', 'measure/crowd.c', 'measure/fit.c',
    'measure/measure.c', 'measure/measurer.c', 'measure/round.c',
    'objects/scraps.c', 'spots/masked.c', 'spots/pairs.c', 'spots/scale-space.c',
    'spots/size.c', 'spots/sizer.c', 'spots/table.c', 'spots/votes.c',
    'opencl/buffer.c', 'opencl/device.c', 'opencl/device-job.c', 'opencl/discover.c',
    'opencl/external-memory.c', 'opencl/fence.c', 'opencl/growing-job.c',
    'opencl/list-pool.c', 'opencl/opencl.c', 'opencl/program.c', 'opencl/requirements.c',
    'opencl/task.c', 'opencl/shared-memory.c', 'opencl/status.c', 'opencl/transfer.c', 'opencl/upload.c',
  )]
  foreach name : stage_names
    lib_sources += files('stages' / name / 'opencl.c')
  endforeach
  lib_deps += [opencl_headers_dep, dependency('dl')]
  lib_args += ['-DHAVE_OPENCL', '-DPXL_VERSION="@0@"'.format(meson.project_version())]
endif

lib_objects = static_library('pixellist-objects', lib_sources,
  c_args: lib_args,
  include_directories: lib_include,
  dependencies: lib_deps,
  link_with: vector_loops,
)
# Only what comes from the same build links it, so it has no headers to install.
libpixellist = shared_library('pixellist',
  link_whole: [lib_objects, vector_loops],
  link_args: '-Wl,-Bsymbolic-functions',
  dependencies: lib_deps,
  soversion: 0,
  build_by_default: not is_wheel,
  install: not is_wheel,
)
lib_dep = declare_dependency(
  link_with: libpixellist,
  include_directories: lib_include,
  dependencies: lib_deps,
)
lib_dir = meson.current_build_dir()
