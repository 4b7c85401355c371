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
parts = get_option('parts')
is_wheel = parts == 'wheel'
have_opencl = parts != 'cpu-engine'
have_gstreamer = parts == 'all'
build_tests = not is_wheel and get_option('tests').disable_auto_if(meson.is_subproject()).allowed()

# auditwheel takes GLib to be on every system, and would not copy it into a wheel.
glib_dep = dependency('glib-2.0', version: '>= 2.70', static: is_wheel)
math_dep = declare_dependency(link_args: '-lm')
if have_opencl
  # The library opens OpenCL's loader at run time. Only samples and tests link it.
  opencl_dep = dependency('OpenCL', required: build_tests)
  opencl_headers_dep = opencl_dep.partial_dependency(compile_args: true, includes: true)
  if not cc.has_header('CL/cl.h', dependencies: opencl_headers_dep)
    error('OpenCL\'s headers are missing. Install opencl-headers; no driver is needed.')
  endif
endif
if have_gstreamer
  gst_dep = dependency('gstreamer-1.0', version: '>= 1.22')
  gst_allocators_dep = dependency('gstreamer-allocators-1.0')
  gst_base_dep = dependency('gstreamer-base-1.0')
  gst_video_dep = dependency('gstreamer-video-1.0')
  gst_app_dep = dependency('gstreamer-app-1.0')
  gmodule_dep = dependency('gmodule-no-export-2.0')
endif

root_include = include_directories('.')
subdir('kernels')
subdir('lib')
if have_gstreamer
  subdir('gst/pixellist')
  subdir('gst/plugin')
endif
if have_opencl
  subdir('python')
endif
if build_tests and have_gstreamer
  subdir('samples')
endif
if build_tests
  subdir('tests')
endif
