/* What to select and how to compact it. The enum values are those of the
 * element's properties, so they never change. */
#pragma once

#include "frame.h"
#include "levels.h"

#define PXL_MAX_POINTS (1 << 28)
#define PXL_MAX_PEAK_RADIUS 255
#define PXL_MAX_SIGMA 1000
#define PXL_MAX_THREADS 64

typedef enum
{
  PXL_CHANNEL_MAX,
  PXL_CHANNEL_MIN,
  PXL_CHANNEL_LUMA,
  PXL_CHANNEL_RED,
  PXL_CHANNEL_GREEN,
  PXL_CHANNEL_BLUE,
  PXL_CHANNEL_ALPHA,
  PXL_CHANNEL_RED_EXCESS,
  PXL_CHANNEL_GREEN_EXCESS,
  PXL_CHANNEL_BLUE_EXCESS,
} PxlChannel;

typedef enum
{
  PXL_METHOD_APPEND,
  PXL_METHOD_ORDERED,
  PXL_METHOD_STRONGEST,
} PxlMethod;

typedef enum
{
  PXL_REFERENCE_NONE,
  PXL_REFERENCE_PREVIOUS,
  PXL_REFERENCE_FIXED,
} PxlReference;

typedef struct
{
  gint threshold, threshold_high;
  PxlCompare compare;
  PxlChannel channel;
  /* 0 counts, -1 stores all. */
  gint max_points;
  PxlMethod method;
  PxlReference reference;
  PxlDifference difference;
  guint roi_x, roi_y, roi_width, roi_height;
  PxlAuto auto_threshold;
  gdouble sigma;
  gint auto_threshold_floor;
  guint peak_radius;
  /* 0 lets the engine choose. */
  guint n_threads;

  /* Borrowed, or NULL; made for the frame's shape. See pxl_frame_packed() and
   * pxl_shape_mask_row_words(). */
  GBytes *fixed_reference;
  GBytes *mask;
} PxlSettings;

gboolean pxl_format_has_channel (const PxlFormat *format, PxlChannel channel);

/* The same, with an error that names the cure. */
gboolean pxl_format_check_channel (
    const PxlFormat *format, PxlChannel channel, GError **error);
