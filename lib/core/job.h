/* One frame's outputs, which a device may still be working on. A job outlives
 * its engine. Any thread may use it, but only one at a time. */
#pragma once

#include "criterion.h"
#include "records.h"

#include "arguments.h"

/* Each output comes to the host only when it is read. */
typedef enum
{
  /* A PxlHeader, with the counts and the threshold. */
  PXL_OUTPUT_HEADER,
  /* The header's stored PxlPoints; may be NULL for none. */
  PXL_OUTPUT_POINTS,
  /* Their noise as guint32, only if the job's criterion has any. */
  PXL_OUTPUT_NOISE,
  /* Instead of those, in a job that finds blobs: its stored ones, in the form
   * that the header names. */
  PXL_OUTPUT_BLOBS,
} PxlOutput;

typedef struct PxlJob PxlJob;

typedef struct
{
  /* Whether the header can be read without waiting. With @start_fetching, it is
   * also asked for if it is not on its way yet. This never blocks. */
  gboolean (*poll) (PxlJob *job, gboolean start_fetching);

  /* Waits until @output is on the host. *@data stays valid as long as the job.
   * After a failure this must not be called again. */
  gboolean (*read) (
      PxlJob *job, PxlOutput output, gconstpointer *data, GError **error);

  /* NULL for a list that is not on a device. It returns the job of
   * device-job.h that holds the whole list, borrowed from @job, or NULL if
   * there is none because of a failure. Unlike the other methods, any number of
   * threads may call it. */
  PxlJob *(*get_device_job) (PxlJob *job);
  /* The same without waiting, and so of a list that may have room for fewer
   * points than its header says are stored. */
  PxlJob *(*peek_device_job) (PxlJob *job);

  void (*free) (PxlJob *job);
} PxlJobMethods;

struct PxlJob
{
  const PxlJobMethods *methods;
  /* There was no previous frame to subtract, or no running background yet, so
   * nothing is selected. */
  gboolean no_reference;
  /* The list's cap is 0, so more points than it stores are no overflow. */
  gboolean count_only;
  PxlCriterion criterion;
  /* The header's threshold is known to be at least this. */
  gint least_threshold;
};

/* NULL on failure. */
static inline const PxlHeader *
pxl_job_read_header (PxlJob *job, GError **error)
{
  gconstpointer header;

  return job->methods->read (job, PXL_OUTPUT_HEADER, &header, error) ? header
                                                                     : NULL;
}

static inline gboolean
pxl_job_read_points (PxlJob *job, const PxlPoint **points, GError **error)
{
  gconstpointer data = NULL;
  gboolean ok = job->methods->read (job, PXL_OUTPUT_POINTS, &data, error);

  *points = data;
  return ok;
}

/* *@noise becomes NULL if the list has none. */
static inline gboolean
pxl_job_read_noise (PxlJob *job, const guint32 **noise, GError **error)
{
  gconstpointer data = NULL;
  gboolean ok = job->criterion.values != PXL_VALUES_WITH_NOISE ||
      job->methods->read (job, PXL_OUTPUT_NOISE, &data, error);

  *noise = data;
  return ok;
}

static inline void
pxl_job_free (PxlJob *job)
{
  job->methods->free (job);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlJob, pxl_job_free)
