/* Connected points to sub-pixel spots. */
#pragma once

#include "job.h"

#define PXL_MAX_BLOBS (1 << 24)

typedef enum
{
  PXL_BLOB_TOUCHES_EDGE = 1 << 0,
  PXL_BLOB_LIST_OVERFLOWED = 1 << 1,
} PxlBlobFlags;

/* Laid out as GstPixelListBlob, which says what the fields mean. */
typedef struct
{
  gdouble x, y, angle, elongation;
  guint64 sum;
  guint32 area;
  gint32 peak;
  guint16 box_x, box_y, box_width, box_height;
  guint32 flags;
  guint32 reserved[5];
} PxlBlob;

/* The values are those of the weight property, so they never change. */
typedef enum
{
  PXL_WEIGHT_AUTO,
  PXL_WEIGHT_VALUE,
  PXL_WEIGHT_EXCESS,
} PxlWeight;

typedef struct
{
  guint frame_width, frame_height;
  /* The test that selected the points. */
  PxlCompare compare;
  gint threshold, threshold_high;
  PxlWeight weight;
  gboolean diagonal;
  /* A @max_area of 0 is none. */
  guint min_area, max_area;
  /* 0 counts, -1 stores all. */
  gint max_blobs;
  /* For every blob. */
  PxlBlobFlags flags;
} PxlBlobSettings;

typedef struct
{
  /* By falling sum, ties by first pixel. Free with g_free(). */
  PxlBlob *data;
  guint total, stored;
} PxlBlobs;

/* @points may be in any order. Takes time linear in them, apart from sorting
 * the blobs that are stored. */
gboolean pxl_blobs_find (const PxlPoint *points, guint n_points,
    const PxlBlobSettings *settings, PxlBlobs *blobs, GError **error);
