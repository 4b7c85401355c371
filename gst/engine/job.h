/* One frame's list, which may still be on its way. A job outlives its
 * selector. One thread at a time, but any thread. */
#pragma once

#include "arguments.h"

typedef struct
{
  guint16 x, y;
  gint32 value;
} PxlPoint;

/* OpenCL objects, borrowed from the job. */
typedef struct
{
  gpointer context, device, points, header, ready;
} PxlHandles;

typedef struct PxlJob PxlJob;

typedef struct
{
  /* Never blocks: whether read() without points would return at once. With
   * @start, also sets the header on its way to the host. */
  gboolean (*poll) (PxlJob *job, gboolean start);

  /* Waits for the header and, unless @points is NULL, the points, which stay
   * valid as long as the job. Do not call again after a failure. */
  gboolean (*read) (
      PxlJob *job, PxlHeader *header, const PxlPoint **points, GError **error);

  /* These two are NULL for a list that is not on a device. */
  void (*get_handles) (PxlJob *job, PxlHandles *handles);
  /* Keeps the list from being used again before the cl_event completes. */
  gboolean (*add_reader) (PxlJob *job, gpointer event, GError **error);

  void (*free) (PxlJob *job);
} PxlJobMethods;

struct PxlJob
{
  const PxlJobMethods *methods;
  /* There was no previous frame to subtract, so nothing is selected. */
  gboolean no_reference;
  /* The test that selects the points. The header has its threshold. */
  PxlCompare compare;
  gint threshold_high;
};

static inline void
pxl_job_free (PxlJob *job)
{
  job->methods->free (job);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlJob, pxl_job_free)
