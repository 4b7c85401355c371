plugin_sources = files(
  'frame-request.c', 'plugin.c', 'report.c', 'session.c', 'upstream.c',
  'elements/list-element.c', 'elements/live.c', 'elements/properties.c',
  'elements/pixellist.c', 'elements/pixellist-properties.c',
  'elements/pixellist-settings.c', 'elements/pixellistblobs.c',
  'elements/pixellistenc.c', 'elements/pixellistline.c', 'elements/pixellisttrack.c',
  'memory/dmabuf.c', 'memory/hold.c', 'memory/importers.c', 'memory/pinned.c',
  'memory/pinned-allocator.c', 'memory/recycled.c', 'memory/shallow-copy.c', 'memory/system.c',
  'memory/lent.c', 'memory/unified.c',
  'output/cells.c', 'output/detections.c', 'output/digits.c', 'output/numbers.c', 'output/reals.c',
  'output/draft.c', 'output/frame-writer.c',
  'output/records.c', 'output/row-history.c', 'output/summaries.c', 'output/text-stream.c', 'output/times.c',
)
plugin_deps = [private_dep, gst_allocators_dep, gst_base_dep]
plugin_args = [
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DVERSION="@0@"'.format(meson.project_version()),
]

cairo_dep = dependency('cairo', required: get_option('overlay'))
if cairo_dep.found()
  plugin_sources += files('elements/pixellistoverlay.c', 'overlay/blob-marks.c',
    'overlay/canvas.c', 'overlay/caption.c', 'overlay/drawing.c', 'overlay/exposure.c',
    'overlay/labels.c', 'overlay/point-marks.c', 'overlay/stretch.c', 'overlay/trails.c')
  plugin_deps += cairo_dep
  plugin_args += '-DHAVE_OVERLAY'
endif

analytics_dep = dependency('gstreamer-analytics-1.0', version: '>= 1.24',
  method: 'pkg-config', required: get_option('analytics'))
if analytics_dep.found()
  plugin_deps += analytics_dep
  plugin_args += '-DHAVE_ANALYTICS'
endif

gl_dep = dependency('gstreamer-gl-1.0', method: 'pkg-config', required: get_option('gl'))
if gl_dep.found()
  plugin_sources += files('memory/gl.c')
  plugin_deps += gl_dep
  plugin_args += '-DHAVE_GL'
endif

# Only cuda.h is needed: libgstcuda loads NVIDIA's driver at run time.
cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24',
  method: 'pkg-config', required: get_option('cuda'))
cuda_args = ['-idirafter', get_option('cuda-include-dir')]
have_cuda = cuda_dep.found() and cc.check_header('gst/cuda/gstcuda.h',
  args: cuda_args + '-DGST_USE_UNSTABLE_API', dependencies: cuda_dep,
  required: get_option('cuda'))
if have_cuda
  plugin_sources += files('memory/cuda.c')
  plugin_deps += cuda_dep
  plugin_args += cuda_args + '-DHAVE_CUDA'
endif

plugin = shared_module('gstpixellist', plugin_sources,
  c_args: plugin_args,
  link_args: module_link_args,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: get_option('prefix') == '/usr' ? '' : '$ORIGIN/..',
)
plugin_dir = meson.current_build_dir()

summary({
  'pictures': have_pictures,
  'overlay': cairo_dep.found(),
  'introspection': have_introspection,
  'analytics': analytics_dep.found(),
  'gl': gl_dep.found(),
  'cuda': have_cuda,
}, bool_yn: true)
