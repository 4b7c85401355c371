/* Fits a few Gaussians jointly to a window of a frame, for the CPU and for
 * OpenCL. On a device one work-group takes a task. */
#ifndef PXL_FIT_TASK_H
#define PXL_FIT_TASK_H

#include "fit-judge.h"
#include "fit-step.h"
#include "fit-sums.h"
#include "fit-window.h"

/* Steps until the fit is done. The working memory's step then has the
 * parameters' standard errors. */
PXL_INLINE void
pxl_converge (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    PxlWindow *window, guint32 is_alone)
{
  guint32 is_done = 0;

  for (guint32 round = 0; !is_done; round++) {
    pxl_add_up_matrix (plan, work, window, is_alone);
    if (PXL_IS_LEADER)
      pxl_begin_step (plan, work, round);
    PXL_MEET ();
    if (work->has_retreated)
      continue;
    pxl_factorise (work, plan->n_parameters);
    if (PXL_IS_LEADER)
      pxl_take_step (plan, work, round);
    PXL_MEET ();
    is_done = work->is_done;
  }
  PXL_SHARE_OUT (i, work->slack < INFINITY ? plan->n_parameters : 0)
  work->step[i] = pxl_standard_error (work->matrix, plan->n_parameters, i);
  PXL_MEET ();
}

PXL_INLINE void
pxl_start_fit (const PxlFitPlan *plan, PXL_GLOBAL const PxlFitSpot *spots,
    PXL_LOCAL PxlFitWork *work)
{
  PXL_SHARE_OUT (i, plan->n_free)
  work->spots[i] = spots[i].value;
  PXL_MEET ();
  if (PXL_IS_LEADER) {
    work->freedom =
        (gdouble) pxl_add_up_parts (work->parts[0]) - plan->n_parameters;
    work->sky = plan->task.sky * (plan->task.bin * plan->task.bin);
    work->chi2_before = INFINITY;
    work->is_done = work->n_retreats = 0;
  }
  PXL_MEET ();
}

PXL_INLINE void
pxl_finish_fit (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    PxlWindow *window, PXL_GLOBAL PxlFitTask *task,
    PXL_GLOBAL PxlFitSpot *spots)
{
  guint32 flags = work->slack < INFINITY ? plan->task.flags : 0;

  PXL_SHARE_OUT (i, work->slack < INFINITY ? plan->n_free : 0)
  {
    PXL_LOCAL const gdouble *errors = &work->step[1 + i * plan->per_spot];
    PxlGaussian error = { errors[1], errors[2], errors[0],
      plan->per_spot == 4 ? errors[3] : 0 };

    spots[i].value = work->spots[i];
    spots[i].error = error;
  }
  if (PXL_IS_LEADER) {
    task->sky = work->sky / (plan->task.bin * plan->task.bin);
    task->chi2 = work->chi2;
    task->slack = work->slack;
    task->freedom = work->freedom;
    task->gain_weight = 0;
  }
  if (flags & (PXL_FIT_WITH_GAIN | PXL_FIT_WITH_DOUBTS))
    pxl_compare_with_model (plan, work, window);
  if (flags & PXL_FIT_WITH_GAIN)
    pxl_judge_gain (plan, work, window, task);
  for (guint32 i = 0; flags & PXL_FIT_WITH_DOUBTS && i < plan->n_free; i++)
    pxl_judge_doubt (plan, work, window, i, &spots[i]);
}

/* @spots are those of all tasks. Most spots are alone, and with their count a
 * constant the steps are straight code. */
PXL_INLINE void
pxl_do_fit_task (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    PXL_GLOBAL PxlFitTask *task, PXL_GLOBAL PxlFitSpot *spots,
    PXL_LOCAL PxlFitWork *work)
{
  const PxlFitPlan plan =
      pxl_plan_fit (*task, task->n_free, task->flags & PXL_FIT_WIDTHS);
  PxlWindow window;

  spots += plan.task.first;
  pxl_read_window (params, values, &plan, work, &window);
  pxl_take_neighbours_out (&plan, spots, work, &window);
  pxl_start_fit (&plan, spots, work);
  if (plan.n_parameters == 5) {
    const PxlFitPlan alone = pxl_plan_fit (plan.task, 1, 1);

    pxl_converge (&alone, work, &window, 1);
  } else {
    pxl_converge (&plan, work, &window, 0);
  }
  pxl_finish_fit (&plan, work, &window, task, spots);
}

#endif
