project('app', 'c')

executable('embed', 'subprojects/gst-pixellist/samples/embed.c',
  dependencies: [
    dependency('gst-pixellist-1.0', fallback: 'gst-pixellist',
      default_options: ['introspection=disabled']),
    dependency('gstreamer-app-1.0'),
  ],
)
