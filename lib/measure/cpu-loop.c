#include "cpu-loop.h"

#include "fit-task.h"

/* Tasks come by falling light, so each window lies somewhere else. */
PXL_INLINE void
prefetch_window (const PxlMeasureParams *params, const gfloat *values,
    const PxlFitTask *task)
{
  gint left = CLAMP (task->left, 0, (gint) params->width - 1),
       right = MIN (left + 15, (gint) params->width - 1);
  gint bottom = MIN (task->top + (gint) task->n_rows, (gint) params->height);

  for (gint y = MAX (task->top, 0); y < bottom; y++) {
    __builtin_prefetch (&values[(gsize) y * params->width + left]);
    __builtin_prefetch (&values[(gsize) y * params->width + right]);
  }
}

void
PXL_FIT_LOOP (const PxlMeasureParams *params, const gfloat *values,
    PxlFitTask *tasks, guint n_tasks, PxlFitSpot *spots)
{
  PxlFitWork work __attribute__ ((aligned (64)));

  memset (work.profiles, 0, sizeof work.profiles);
  for (guint i = 0; i < n_tasks; i++) {
    if (i + 1 < n_tasks)
      prefetch_window (params, values, &tasks[i + 1]);
    pxl_do_fit_task (params, values, &tasks[i], spots, &work);
  }
}
