#include "cpu.h"

#include "aperture.h"
#include "cpu/instruction-sets.h"
#include "cpu/parallel.h"

/* A task takes about as long as scanning so many bytes of a frame. */
#define TASK_AS_BYTES 4096
/* Threads take turns in runs of so many tasks. Bright spots come first, and take
 * longest. */
#define RUN_TASKS 64u

typedef struct
{
  const PxlHeldFrame *frame;
  const PxlMeasureParams *params;
  gpointer tasks;
  PxlFitSpot *spots;
  guint n_parts;
} Batch;

#define FOR_OWN_RUNS(run)                                          \
  for (guint run = part * RUN_TASKS; run < batch->params->n_tasks; \
       run += batch->n_parts * RUN_TASKS)
#define RUN_END(run) MIN ((run) + RUN_TASKS, batch->params->n_tasks)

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
  PxlFitLoop *loop = pxl_instruction_set_fastest ().fit;

  FOR_OWN_RUNS (run)
  loop (batch->params, batch->frame->values, &tasks[run], RUN_END (run) - run,
      batch->spots);
}

void
pxl_cpu_do_fits (const PxlHeldFrame *frame, const PxlMeasureParams *params,
    PxlFitTask *tasks, PxlFitSpot *spots)
{
  run_batch (do_fits, (Batch){ frame, params, tasks, spots, 0 });
}

/* Blobs come by falling light, so each lies somewhere else. */
PXL_INLINE void
prefetch_box (const PxlHeldFrame *frame, const PxlApertureTask *task)
{
  const gfloat *row =
      frame->values + (gsize) task->box_y * frame->width + task->box_x;

  for (guint y = 0; y < MIN (task->box_height, 16); y++, row += frame->width) {
    __builtin_prefetch (row);
    __builtin_prefetch (row + task->box_width - 1);
  }
}

static void
do_apertures (gpointer data, guint part)
{
  const Batch *batch = data;
  PxlApertureTask *tasks = batch->tasks;

  FOR_OWN_RUNS (run)
  {
    for (guint i = run; i < RUN_END (run); i++) {
      if (i + 4 < RUN_END (run))
        prefetch_box (batch->frame, &tasks[i + 4]);
      tasks[i] = pxl_do_aperture_task (batch->params, batch->frame->values,
          batch->frame->background, tasks[i]);
    }
  }
}

void
pxl_cpu_do_apertures (const PxlHeldFrame *frame, const PxlMeasureParams *params,
    PxlApertureTask *tasks)
{
  run_batch (do_apertures, (Batch){ frame, params, tasks, NULL, 0 });
}
