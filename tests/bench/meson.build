bench = executable('pixellist-bench', 'bare.c', 'main.c', 'pipeline.c', 'steps.c',
  dependencies: [lib_dep, pixellist_dep, gst_app_dep, reference_dep],
  override_options: ['optimization=3'],
)
