# Each sees only the public library.
samples = [
  executable('embed', 'embed.c', dependencies: [pixellist_dep, gst_app_dep]),
  shared_module('gstpixellistinspect', 'inspect.c',
    dependencies: [pixellist_dep, gst_base_dep]),
  shared_module('gstpixellistsum', 'sum.c',
    dependencies: [pixellist_dep, gst_base_dep, opencl_dep]),
]
alias_target('demo', plugin, image_reader, have_introspection ? typelib : [])
samples_dir = meson.current_build_dir()
