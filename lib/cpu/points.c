#include "points.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((gsize) 2 << 20)

/* malloc keeps smaller lists for reuse by itself. */
#define MIN_SPARE_BYTES ((gsize) 4 << 20)

struct PxlSpareList
{
  GMutex lock;
  PxlPoint *data;
  gsize allocated;
};

typedef struct
{
  PxlJob parent;
  PxlHeader header;
  PxlPoint *points;
  guint32 *noise;
  /* NULL, or where @points goes in the end, and how many it has room for. */
  PxlSpareList *spare;
  gsize allocated;
} HostJob;

PxlSpareList *
pxl_spare_list_new (void)
{
  PxlSpareList *spare = g_atomic_rc_box_new0 (PxlSpareList);

  g_mutex_init (&spare->lock);
  return spare;
}

static void
clear_spare (gpointer data)
{
  PxlSpareList *spare = data;

  g_mutex_clear (&spare->lock);
  g_free (spare->data);
}

void
pxl_spare_list_unref (PxlSpareList *spare)
{
  g_atomic_rc_box_release_full (spare, clear_spare);
}

static void
swap_with_spare (PxlSpareList *spare, PxlPoint **data, gsize *allocated)
{
  PxlPoint *given = *data;
  gsize given_allocated = *allocated;

  g_mutex_lock (&spare->lock);
  *data = spare->data;
  *allocated = spare->allocated;
  spare->data = given;
  spare->allocated = given_allocated;
  g_mutex_unlock (&spare->lock);
}

void
pxl_spare_list_take (PxlSpareList *spare, PxlPointList *points)
{
  swap_with_spare (spare, &points->data, &points->allocated);
}

gboolean
pxl_point_list_grow (PxlPointList *points, gsize size)
{
  gsize allocated = MAX (size, MIN (2 * points->allocated, points->cap));
  PxlPoint *data =
      g_try_renew (PxlPoint, points->data, allocated + PXL_POINTS_SLACK);
  guint32 *noise = data && points->has_noise
      ? g_try_renew (guint32, points->noise, allocated)
      : NULL;

  points->data = data ? data : points->data;
  if (!data || (points->has_noise && !noise)) {
    points->out_of_memory = TRUE;
    points->cap = points->stored;
    return FALSE;
  }
  /* malloc maps a large list afresh, and faulting it in by small
   * pages would take longer than filling it. This is only a hint. */
  if (allocated * sizeof *data >= 2 * HUGE_PAGE_BYTES)
    madvise ((guint8 *) data + (-(guintptr) data & (HUGE_PAGE_BYTES - 1)),
        allocated * sizeof *data - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  points->noise = noise;
  points->allocated = allocated;
  return TRUE;
}

void
pxl_point_list_clear (PxlPointList *points)
{
  g_clear_pointer (&points->data, g_free);
  g_clear_pointer (&points->noise, g_free);
}

static gboolean
job_poll (PxlJob *job, gboolean start_fetching)
{
  return TRUE;
}

static gboolean
job_read (PxlJob *job, PxlOutput output, gconstpointer *data, GError **error)
{
  const HostJob *self = (HostJob *) job;

  if (output == PXL_OUTPUT_HEADER)
    *data = &self->header;
  else
    *data =
        output == PXL_OUTPUT_NOISE ? (gconstpointer) self->noise : self->points;
  return TRUE;
}

static void
job_free (PxlJob *job)
{
  HostJob *self = (HostJob *) job;

  if (self->spare) {
    swap_with_spare (self->spare, &self->points, &self->allocated);
    pxl_spare_list_unref (self->spare);
  }
  g_free (self->points);
  g_free (self->noise);
  g_free (job);
}

PxlJob *
pxl_point_list_to_job (
    PxlPointList *points, guint total, gint threshold, PxlSpareList *spare)
{
  static const PxlJobMethods methods = {
    .poll = job_poll, .read = job_read, .free = job_free
  };
  HostJob *job = g_new0 (HostJob, 1);

  job->parent.methods = &methods;
  job->header = (PxlHeader){ total, points->stored, .threshold = threshold };
  job->points = g_steal_pointer (&points->data);
  job->noise = g_steal_pointer (&points->noise);
  /* Results may be held for long, so a list that is mostly empty is shrunk. One
   * that fits is left alone, so that malloc can give its pages to the next
   * frame. */
  if (points->allocated / 2 > points->stored) {
    job->points = g_renew (PxlPoint, job->points, points->stored);
    if (job->noise)
      job->noise = g_renew (guint32, job->noise, points->stored);
  } else if (!job->noise &&
      points->allocated * sizeof *job->points >= MIN_SPARE_BYTES) {
    job->spare = g_atomic_rc_box_acquire (spare);
    job->allocated = points->allocated;
  }
  return &job->parent;
}
