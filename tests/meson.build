# Suites: "cpu" and "opencl" by back end, "faults" under the OpenCL layer,
# "python" for what is tested from Python, "one-thread" for what TSan can skip,
# "engine" for the random tests of the engine, and
# "kernels" for those that spend minutes on building OpenCL programs or on failing calls.
reference_dep = declare_dependency(
  link_with: static_library('reference', 'support/image.c', 'support/naive.c',
    'support/naive-blobs.c', 'support/naive-mesh.c', 'support/naive-q8.c',
    include_directories: lib_include, dependencies: [glib_dep, math_dep]),
  include_directories: ['support', lib_include],
)
if get_option('b_sanitize') == 'thread'
  reference_dep = declare_dependency(sources: files('support/tsan-glib.c'),
    dependencies: [reference_dep, gst_dep], link_args: '-rdynamic')
elif get_option('b_sanitize').contains('address')
  reference_dep = declare_dependency(sources: files('support/asan-start.c'),
    dependencies: reference_dep)
endif
tap = {'protocol': 'tap', 'timeout': 900}

subdir('engine')
subdir('tracks')
if not have_gstreamer
  subdir_done()
endif

run_env = environment({
  'GST_PLUGIN_PATH': plugin_dir + ':' + samples_dir,
  'GST_REGISTRY': meson.project_build_root() / 'registry.bin',
})
run_env.prepend('LD_LIBRARY_PATH', lib_dir)
run_env.prepend('PYTHONPATH', meson.project_source_root() / 'python')
if have_introspection
  run_env.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'gst/pixellist')
  run_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'gst/pixellist')
endif
meson.add_devenv(run_env)
in_pipeline = tap + {'env': run_env, 'depends': [plugin, image_reader, samples]}

rig_dep = declare_dependency(
  link_with: static_library('rig', 'support/rig.c', 'support/spot-frames.c',
    dependencies: [math_dep, pixellist_dep, gst_app_dep, gst_video_dep]),
  dependencies: [reference_dep, pixellist_dep, gst_app_dep, gst_video_dep, math_dep],
)

executable('canary', 'support/canary.c', dependencies: [rig_dep, opencl_dep])

subdir('plugin')
subdir('faults')
subdir('finder')
subdir('bench')
subdir('fuzz')
subdir('python')
