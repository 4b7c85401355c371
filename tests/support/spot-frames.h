/* A small sequence of Gaussian spots whose truth is known. */
#pragma once

#include <gst/gst.h>

#define SPOT_FRAME_WIDTH 96
#define SPOT_FRAME_HEIGHT 64
#define SPOT_FRAME_CAPS "video/x-raw,format=GRAY16_LE,width=96,height=64"
#define N_SPOTS 6
#define SPOT_SKY 1000

typedef struct
{
  gdouble x, y, flux;
} TrueSpot;

/* By falling flux. They drift to the right, and the last two overlap. */
TrueSpot true_spot (guint frame, guint index);

/* With shot noise at a gain of 1. A @sigma of 0 leaves the spots out. */
GstBuffer *spot_frame (guint frame, gdouble sigma);
