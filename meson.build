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
  # The library opens OpenCL's loader at run time. Only samples and tests link it.
  opencl_dep = dependency('OpenCL', required: build_tests)
  opencl_headers_dep = opencl_dep.partial_dependency(compile_args: true, includes: true)
  cc.has_header('CL/cl.h', dependencies: opencl_headers_dep, required: true)
endif

root_include = include_directories('.')
subdir('kernels')
subdir('lib')
if not get_option('cpu-engine-only')
  subdir('gst/pixellist')
  subdir('gst/plugin')
  subdir('python')
endif
if build_tests and not get_option('cpu-engine-only')
  subdir('samples')
endif
if build_tests
  subdir('tests')
endif
