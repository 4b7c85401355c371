/* The demo's clip: spots that circle in uneven light, with a camera's noise.
 * The background is brighter in places than the spots are in others, so no
 * single threshold finds them. */
#pragma once

#include <gst/gst.h>

#define DEMO_SCENE_FRAMES 30
#define DEMO_SCENE_CAPS \
  "video/x-raw,format=GRAY8,width=960,height=540,framerate=30/1"

/* The frame with this number, which is the same on every run. */
GstBuffer *demo_scene_draw (guint frame);
