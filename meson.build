project('gst-pixellist', 'c',
  version: '2.0.0',
  license: 'MIT',
  meson_version: '>= 0.63',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

assert(host_machine.endian() == 'little', 'Only little-endian hosts are supported')

cc = meson.get_compiler('c')
add_project_arguments(
  '-DCL_TARGET_OPENCL_VERSION=120',
  cc.get_supported_arguments('-Wno-unused-parameter', '-Wshadow', '-Wvla',
    '-Wmissing-prototypes', '-Wformat-security', '-Werror=implicit-function-declaration'),
  language: 'c',
)
# Meson lets a module link with a function that no library has. It then fails to load.
module_link_args = get_option('b_lundef') ? ['-Wl,--no-undefined'] : []
build_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()

glib_dep = dependency('glib-2.0', version: '>= 2.70')
math_dep = cc.find_library('m', required: false)
if not get_option('cpu-engine-only')
  gst_dep = dependency('gstreamer-1.0', version: '>= 1.22')
  gst_allocators_dep = dependency('gstreamer-allocators-1.0')
  gst_base_dep = dependency('gstreamer-base-1.0')
  gst_video_dep = dependency('gstreamer-video-1.0')
  gst_app_dep = dependency('gstreamer-app-1.0')
  gmodule_dep = dependency('gmodule-no-export-2.0')
  opencl_dep = dependency('OpenCL')
endif

root_include = include_directories('.')
subdir('kernels')
subdir('gst/engine')
if not get_option('cpu-engine-only')
  subdir('gst/pixellist')
  subdir('gst/pixellist-vips')
  subdir('gst/plugin')
  subdir('python')
endif
if build_tests and not get_option('cpu-engine-only')
  subdir('samples')
endif
if build_tests
  subdir('tests')
endif
