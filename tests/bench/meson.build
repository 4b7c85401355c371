bench = executable('pixellist-bench', 'bare.c', 'line.c', 'main.c', 'pipeline.c', 'source.c', 'steps.c', 'tracking.c',
  dependencies: [lib_dep, pixellist_dep, gst_app_dep, gst_base_dep, reference_dep],
  override_options: ['optimization=3'],
)
