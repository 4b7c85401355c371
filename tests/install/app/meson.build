project('app', 'c')

executable('embed', 'embed.c',
  dependencies: [
    dependency('gst-pixellist-1.0', fallback: 'gst-pixellist',
      default_options: ['introspection=disabled']),
    dependency('gstreamer-app-1.0'),
  ],
)
