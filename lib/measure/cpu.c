#include "cpu.h"

#include "fit-task.h"
#include "cpu/parallel.h"

/* A task takes about as long as scanning so many bytes of a frame. */
#define TASK_AS_BYTES 16384
/* Threads take turns in runs of so many tasks. Bright spots come first, and take
 * longest. */
#define RUN_TASKS 16u

typedef struct
{
  const PxlHeldFrame *frame;
  const PxlMeasureParams *params;
  gpointer tasks;
  PxlFitSpot *spots;
  guint n_parts;
} Batch;

#define FOR_OWN_TASKS(i)                                           \
  for (guint run = part * RUN_TASKS; run < batch->params->n_tasks; \
       run += batch->n_parts * RUN_TASKS)                          \
    for (guint i = run; i < MIN (run + RUN_TASKS, batch->params->n_tasks); i++)

static void
run_batch (PxlPartFunc func, Batch batch)
{
  batch.n_parts = pxl_parallel_parts (
      batch.frame->n_threads, (gsize) batch.params->n_tasks * TASK_AS_BYTES);
  pxl_parallel_run (func, &batch, batch.n_parts);
}

static void
do_fits (gpointer data, guint part)
{
  const Batch *batch = data;
  PxlFitTask *tasks = batch->tasks;
  g_autofree PxlFitWork *work = g_new0 (PxlFitWork, 1);

  FOR_OWN_TASKS (i)
  pxl_do_fit_task (
      batch->params, batch->frame->values, &tasks[i], batch->spots, work);
}

void
pxl_cpu_do_fits (const PxlHeldFrame *frame, const PxlMeasureParams *params,
    PxlFitTask *tasks, PxlFitSpot *spots)
{
  run_batch (do_fits, (Batch){ frame, params, tasks, spots, 0 });
}

static void
do_apertures (gpointer data, guint part)
{
  const Batch *batch = data;
  PxlApertureTask *tasks = batch->tasks;

  FOR_OWN_TASKS (i)
  tasks[i] = pxl_do_aperture_task (
      batch->params, batch->frame->values, batch->frame->background, tasks[i]);
}

void
pxl_cpu_do_apertures (const PxlHeldFrame *frame, const PxlMeasureParams *params,
    PxlApertureTask *tasks)
{
  run_batch (do_apertures, (Batch){ frame, params, tasks, NULL, 0 });
}
