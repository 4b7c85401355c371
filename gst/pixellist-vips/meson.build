# The plugin finds this module at ../pixellist-vips from its own folder, both in
# the build and once installed. GStreamer's scanner never sees it there.
vips_dep = dependency('vips', version: '>= 8.12', required: get_option('pictures'))
image_reader = []
if vips_dep.found()
  image_reader = shared_module('pixellist-vips', 'file-kinds.c', 'reader.c',
    include_directories: engine_include,
    dependencies: [vips_dep, gmodule_dep],
    link_args: module_link_args,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: get_option('libdir') / 'pixellist-vips',
  )
endif
