/* A list on the host that grows with the points found, up to a cap. */
#pragma once

#include "job.h"

/* This many points past those claimed may be written to as well. */
#define PXL_POINTS_SLACK 4

typedef struct
{
  PxlPoint *data;
  gsize allocated;
  guint cap, total, stored;
  gboolean out_of_memory;
} PxlPoints;

/* Makes room for @size points in all. Failing, sets out_of_memory and lowers
 * the cap, so that the loops need no way out. */
gboolean pxl_points_grow (PxlPoints *points, gsize size);

/* Counts @count more points, and returns where to write all of them, or NULL
 * if the list is full. Those past the cap are written and never read. */
static inline PxlPoint *
pxl_points_claim (PxlPoints *points, guint count)
{
  gsize first = points->stored;

  points->total += count;
  if (first == points->cap ||
      (first + count > points->allocated &&
          !pxl_points_grow (points, first + count)))
    return NULL;
  points->stored = (guint) MIN (first + count, points->cap);
  return points->data + first;
}

/* Adds @other to the end of @points, and frees its memory. */
void pxl_points_join (PxlPoints *points, PxlPoints *other);

/* A finished job, which takes over the memory of @points. */
PxlJob *pxl_points_to_job (PxlPoints *points, gint threshold);
