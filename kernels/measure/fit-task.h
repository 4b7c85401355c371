/* Fits a few Gaussians jointly to a window of a frame, for the CPU and for
 * OpenCL. On a device one work-group takes a task, in its local memory. */
#ifndef PXL_FIT_TASK_H
#define PXL_FIT_TASK_H

#include "fit-step.h"

#define PXL_FOR_CHUNKS(plan)                                   \
  for (guint32 start = 0, n;                                   \
       n = PXL_MIN ((plan)->n_quads - start, PXL_CHUNK_QUADS), \
               start < (plan)->n_quads;                        \
       start += PXL_CHUNK_QUADS)

PXL_INLINE void
pxl_add_up_matrix (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work)
{
  pxl_find_profiles (plan, work, plan->task.n_free);
  PXL_MEET ();
  PXL_FOR_CHUNKS (plan)
  {
    guint32 row = 0;

    PXL_SHARE_OUT (i, n)
    pxl_find_terms (plan, work, start + i, i);
    PXL_MEET ();
    PXL_SHARE_OUT (entry, PXL_AT (plan->n_parameters + 1, 0))
    {
      PxlQuad sum = pxl_quad_of (0);

      while (PXL_AT (row + 1, 0) <= entry)
        row++;
      for (guint32 i = 0; i < n; i++)
        sum += work->weights[i] * work->terms[row][i] *
            work->terms[entry - PXL_AT (row, 0)][i];
      work->matrix[entry] =
          (start > 0 ? work->matrix[entry] : 0) + pxl_add_up_quad (sum);
    }
    PXL_MEET ();
  }
}

/* The root of a diagonal element of the matrix's inverse, from its factor. */
PXL_INLINE gdouble
pxl_standard_error (
    PXL_LOCAL const gdouble *factor, guint32 n, guint32 parameter)
{
  gdouble solved[PXL_MAX_PARAMETERS], variance = 0;

  for (guint32 row = parameter; row < n; row++) {
    gdouble rest = row == parameter;

    for (guint32 k = parameter; k < row; k++)
      rest -= factor[PXL_AT (row, k)] * solved[k];
    solved[row] = rest * factor[PXL_AT (row, row)];
    variance += solved[row] * solved[row];
  }
  return sqrt (variance);
}

/* The share of each cell's variance that the fit has left in its residual. It
 * overwrites the derivatives. */
PXL_INLINE PxlQuad
pxl_share_left (
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, guint32 place)
{
  PxlQuad taken = pxl_quad_of (0);

  for (guint32 row = 0; row < plan->n_parameters; row++) {
    PxlQuad rest = work->terms[row][place];

    for (guint32 k = 0; k < row; k++)
      rest -= (float) work->matrix[PXL_AT (row, k)] * work->terms[k][place];
    rest *= (float) work->matrix[PXL_AT (row, row)];
    work->terms[row][place] = rest;
    taken += rest * rest;
  }
  return 1.0f - work->weights[place] * taken;
}

/* Regresses the squared residuals' excess over their variance on the light. */
PXL_INLINE void
pxl_judge_gain (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work)
{
  PXL_FOR_CHUNKS (plan)
  {
    PXL_SHARE_OUT (i, n)
    {
      PxlQuad left, residual, weighted_light;

      pxl_find_terms (plan, work, start + i, i);
      left = pxl_share_left (plan, work, i);
      residual = work->terms[plan->n_parameters][i];
      weighted_light = work->weights[i] * work->light[i];
      work->terms[0][i] =
          weighted_light * (work->weights[i] * residual * residual - left);
      work->terms[1][i] = weighted_light * weighted_light * left;
    }
    PXL_MEET ();
    for (guint32 i = 0; PXL_IS_LEADER && i < n; i++) {
      work->gain_excess += pxl_add_up_quad (work->terms[0][i]);
      work->gain_weight += pxl_add_up_quad (work->terms[1][i]);
    }
    PXL_MEET ();
  }
}

/* Two close spots differ from one by its second derivatives: they are longer
 * across or down, longer along a diagonal, and wider. This projects the
 * residuals on those three shapes. */
PXL_INLINE void
pxl_judge_doubt (const PxlFitPlan *plan, PXL_LOCAL const PxlFitWork *work,
    guint32 spot, PXL_GLOBAL PxlFitSpot *to)
{
  PXL_LOCAL const PxlProfile *profiles = work->profiles[spot];
  gdouble sums[3] = { 0, 0, 0 }, norms[3] = { DBL_MIN, DBL_MIN, DBL_MIN },
          longer, wider;
  float twice_sigma = (float) (2 * work->spots[spot].sigma);

  for (guint32 quad = 0; quad < plan->n_quads; quad++) {
    guint32 row = quad / plan->row_quads,
            column = 4 * (quad - row * plan->row_quads);
    PxlQuad light = pxl_light_in_quad (plan, work, plan->task.n_free, quad);
    PxlQuad weight = pxl_weigh_quad (plan, work, quad, light),
            residual = work->data[quad] - (float) work->sky - light;
    PxlQuad xx = PXL_ACROSS (by_sigma) * PXL_DOWN (share),
            yy = PXL_ACROSS (share) * PXL_DOWN (by_sigma);
    PxlQuad shapes[3] = { xx - yy,
      PXL_ACROSS (by_centre) * (PXL_DOWN (by_centre) * twice_sigma), xx + yy };

    for (guint32 i = 0; i < 3; i++) {
      sums[i] += pxl_add_up_quad (weight * shapes[i] * residual);
      norms[i] += pxl_add_up_quad (weight * shapes[i] * shapes[i]);
    }
  }
  for (guint32 i = 0; i < 3; i++)
    sums[i] *= (work->spots[spot].flux < 0 ? -1 : 1) / sqrt (norms[i]);
  longer = sums[0] * sums[0] + sums[1] * sums[1];
  wider = sums[2] > 0 ? sums[2] * sums[2] : 0;
  to->doubt = sqrt (longer + wider);
  to->doubt_angle = pxl_angle_of (sums[1], sums[0]) / 2;
}

PXL_INLINE void
pxl_start_fit (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work)
{
  PXL_LOCAL const float *variances = (PXL_LOCAL const float *) work->variance;
  guint32 n_used = 0;

  for (guint32 i = 0; i < 4 * plan->n_quads; i++)
    n_used += variances[i] < INFINITY;
  work->freedom = (gdouble) n_used - plan->n_parameters;
  work->sky = plan->task.sky * (plan->task.bin * plan->task.bin);
  work->chi2_before = INFINITY;
  work->gain_excess = work->gain_weight = 0;
  work->is_done = work->n_retreats = 0;
}

/* @spots are those of all tasks. */
PXL_INLINE void
pxl_do_fit_task (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    PXL_GLOBAL PxlFitTask *task, PXL_GLOBAL PxlFitSpot *spots,
    PXL_LOCAL PxlFitWork *work)
{
  const PxlFitPlan plan = pxl_plan_fit (*task);
  guint32 is_done = 0, has_fit;

  spots += plan.task.first;
  pxl_open_window (params, values, &plan, spots, work);
  if (PXL_IS_LEADER)
    pxl_start_fit (&plan, work);
  for (guint32 round = 0; !is_done; round++) {
    pxl_add_up_matrix (&plan, work);
    if (PXL_IS_LEADER)
      pxl_take_step (&plan, work, round);
    PXL_MEET ();
    is_done = work->is_done;
  }
  has_fit = work->slack < INFINITY;
  pxl_find_profiles (&plan, work,
      plan.task.flags & (PXL_FIT_WITH_GAIN | PXL_FIT_WITH_DOUBTS)
          ? plan.task.n_free
          : 0);
  PXL_SHARE_OUT (i, has_fit ? plan.n_parameters : 0)
  work->step[i] = pxl_standard_error (work->matrix, plan.n_parameters, i);
  PXL_MEET ();
  if (has_fit && plan.task.flags & PXL_FIT_WITH_GAIN)
    pxl_judge_gain (&plan, work);
  PXL_SHARE_OUT (i, has_fit ? plan.task.n_free : 0)
  {
    PXL_LOCAL const gdouble *errors = &work->step[1 + i * plan.per_spot];
    PxlGaussian error = { errors[1], errors[2], errors[0],
      plan.per_spot == 4 ? errors[3] : 0 };

    spots[i].value = work->spots[i];
    spots[i].error = error;
    if (plan.task.flags & PXL_FIT_WITH_DOUBTS)
      pxl_judge_doubt (&plan, work, i, &spots[i]);
  }
  if (!PXL_IS_LEADER)
    return;
  task->sky = work->sky / (plan.task.bin * plan.task.bin);
  task->chi2 = work->chi2;
  task->slack = work->slack;
  task->freedom = work->freedom;
  task->gain_weight = work->gain_weight;
  task->wanted_inverse_gain = plan.task.inverse_gain +
      work->gain_excess / (work->gain_weight + DBL_MIN);
}

#endif
