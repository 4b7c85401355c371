/* A list on the host that grows with the points found, up to a cap. */
#pragma once

#include "core/job.h"

/* This many points past those claimed may be written to as well. */
#define PXL_POINTS_SLACK 8

typedef struct
{
  PxlPoint *data;
  /* With @has_noise, that of each point. */
  guint32 *noise;
  gsize allocated;
  guint cap, total, stored;
  gboolean has_noise, out_of_memory;
} PxlPointList;

/* Makes room for @size points in all. If that fails, it sets out_of_memory and
 * lowers the cap, so that the loops can run on without checking for errors. */
gboolean pxl_point_list_grow (PxlPointList *points, gsize size);

/* Counts @count more points, and returns where to write all of them, or NULL if
 * the list is full. There is room also for those that pass the cap. */
static inline PxlPoint *
pxl_point_list_claim (PxlPointList *points, guint count)
{
  gsize first = points->stored;

  points->total += count;
  if (first == points->cap ||
      (first + count > points->allocated &&
          !pxl_point_list_grow (points, first + count)))
    return NULL;
  points->stored = (guint) MIN (first + count, points->cap);
  return points->data + first;
}

/* Frees the memory of @points. */
void pxl_point_list_clear (PxlPointList *points);

/* The memory of the last large list that was freed, for the next one. malloc
 * would give it back to the system, and fresh pages cost more than the points
 * on them. A stream shares this with its jobs, on any thread. */
typedef struct PxlSpareList PxlSpareList;

PxlSpareList *pxl_spare_list_new (void);
void pxl_spare_list_unref (PxlSpareList *spare);

/* Moves any memory in @spare to @points, which has none and no noise. */
void pxl_spare_list_take (PxlSpareList *spare, PxlPointList *points);

/* A finished job, which takes over the memory of @points and in the end may
 * leave it to @spare. */
PxlJob *pxl_point_list_to_job (
    PxlPointList *points, guint total, gint threshold, PxlSpareList *spare);
