/* Joins the connected points of a list into blobs, and measures them. */
#pragma once

#include "core/job.h"

#define PXL_MAX_BLOBS (1 << 24)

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
  /* These flags are set on every blob. */
  GstPixelListBlobFlags flags;
} PxlBlobSettings;

typedef struct
{
  /* By falling sum, ties by first pixel. Free with g_free(). */
  GstPixelListBlob *data;
  guint total, stored;
} PxlBlobs;

/* @points may be in any order. Takes time linear in them, apart from sorting
 * the blobs that are stored. */
gboolean pxl_blobs_find (const GstPixelListPoint *points, guint n_points,
    const PxlBlobSettings *settings, PxlBlobs *blobs, GError **error);
