# The public library. The plugin also uses its private functions, whose names start
# with pxl_, and so must come from the same build.
library_headers = files('pixellist.h', 'pixellist-finder.h', 'pixellist-meta.h',
  'pixellist-result.h', 'pixellist-types.h')
library_sources = files('finder.c', 'meta.c', 'result.c', 'result-columns.c')
private_include = [root_include, include_directories('.')]

pixellist_library = shared_library('gstpixellist-1.0',
  library_sources, 'finder-fields.c', 'messages.c', 'opencl.c', 'serialize.c',
  'frames/drm.c', 'frames/fields.c', 'frames/formats.c', 'frames/input.c', 'frames/layouts.c',
  'frames/stride.c',
  'pictures/convert.c', 'pictures/decode.c', 'pictures/fit.c', 'pictures/mask.c',
  'pictures/picture.c',
  include_directories: private_include,
  dependencies: [lib_dep, gmodule_dep, gst_dep, gst_video_dep],
  link_args: '-Wl,-Bsymbolic-functions',
  install_rpath: get_option('prefix') == '/usr' ? '' : '$ORIGIN',
  version: '0.0.0',
  install: true,
)
install_headers(library_headers, 'pixellist-opencl.h',
  subdir: 'gstreamer-1.0/gst/pixellist')
import('pkgconfig').generate(pixellist_library,
  name: 'gst-pixellist-1.0',
  filebase: 'gst-pixellist-1.0',
  description: 'Read the points and blobs that gst-pixellist attaches to frames',
  requires: [gst_dep, gst_video_dep],
  subdirs: 'gstreamer-1.0',
)

pixellist_dep = declare_dependency(
  link_with: pixellist_library,
  include_directories: root_include,
  dependencies: [gst_dep, gst_video_dep],
)
meson.override_dependency('gst-pixellist-1.0', pixellist_dep)
private_dep = declare_dependency(
  include_directories: private_include,
  dependencies: [pixellist_dep, lib_dep],
)
subdir('pixellist-vips')

introspection = get_option('introspection').require(
  not meson.is_cross_build() and get_option('b_sanitize') == 'none',
  error_message: 'the scanner has to load the library')
have_introspection = dependency('gobject-introspection-1.0',
  required: introspection).found()
if have_introspection
  typelib = import('gnome').generate_gir(pixellist_library,
    sources: library_headers + library_sources,
    namespace: 'GstPixelList',
    nsversion: '1.0',
    identifier_prefix: ['GstPixelList', 'Gst'],
    symbol_prefix: ['gst_pixel_list', 'gst'],
    header: 'gst/pixellist/pixellist.h',
    export_packages: 'gst-pixellist-1.0',
    includes: 'Gst-1.0',
    dependencies: pixellist_dep,
    extra_args: ['--add-init-section=extern void gst_init(int*,char***);'
      + 'g_setenv("GST_REGISTRY_DISABLE","yes",TRUE);gst_init(NULL,NULL);',
      '--quiet'],
    install: true,
  )
endif
