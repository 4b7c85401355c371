# The public library finds this module in the folder pixellist-vips beside itself,
# both in the build and once installed.
vips_dep = dependency('vips', version: '>= 8.12', required: get_option('pictures'))
tiff_dep = dependency('libtiff-4', required: get_option('pictures'))
have_pictures = vips_dep.found() and tiff_dep.found()
image_reader = []
if have_pictures
  image_reader = shared_module('pixellist-vips', 'file-facts.c', 'file-kinds.c', 'reader.c',
    'stored-values.c',
    include_directories: lib_include,
    dependencies: [vips_dep, tiff_dep, gmodule_dep, math_dep],
    link_args: module_link_args,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: get_option('libdir') / 'pixellist-vips',
  )
endif
