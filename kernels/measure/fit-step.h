/* One Gauss-Newton step of a fit, from the sums in its matrix. The team
 * factorises that, and its leader does the rest. */
#ifndef PXL_FIT_STEP_H
#define PXL_FIT_STEP_H

#include "fit-model.h"

/* A step is judged by how much it would lower chi squared. One of 1 moves a
 * parameter by its standard error. The last step is still taken, and leaves about
 * a fiftieth of that error. */
#define PXL_SLACK_WHEN_DONE 1e-2
#define PXL_MAX_ROUNDS 40u
/* On a diagonal this holds a parameter still. */
#define PXL_HELD_STILL 1e60

PXL_INLINE gdouble
pxl_within (gdouble number, gdouble low, gdouble high)
{
  return number < low ? low : number > high ? high : number;
}

/* Close or faint spots leave some parameters nearly free. A weak pull to where
 * they are keeps the steps of those short, and does not move the optimum. A
 * width that presses against its limit is held there. */
PXL_INLINE void
pxl_restrain (
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, guint32 holds_shapes)
{
  PXL_LOCAL const gdouble *gradient =
      work->matrix + PXL_AT (plan->n_parameters, 0);

  for (guint32 spot = 0, first = 1; spot < plan->n_free;
       spot++, first += plan->per_spot) {
    gdouble sigma = work->spots[spot].sigma,
            pull = holds_shapes ? PXL_HELD_STILL : 0.25 / (sigma * sigma);

    work->matrix[PXL_AT (first, first)] *= 1 + 1e-5;
    for (guint32 i = first + 1; i < first + plan->per_spot; i++)
      work->matrix[PXL_AT (i, i)] =
          work->matrix[PXL_AT (i, i)] * (1 + 1e-5) + pull;
    if (plan->per_spot == 4 &&
        (gradient[first + 3] < 0 ? sigma <= plan->task.least_sigma
                                 : sigma >= plan->task.most_sigma))
      work->matrix[PXL_AT (first + 3, first + 3)] = PXL_HELD_STILL;
  }
}

/* Cholesky's without the roots, L D L', in place and column by column. The
 * diagonal gets the inverse of D. Taking the gradient's row along solves the first
 * half of the equations, and lowers its last entry by the slack. That is NaN if the
 * matrix is singular. */
PXL_INLINE void
pxl_factorise (PXL_LOCAL PxlFitWork *work, guint32 n)
{
  PXL_LOCAL gdouble *matrix = work->matrix, *unscaled = work->step;

  PXL_UNROLL_IF_CONSTANT
  for (guint32 column = 0; column < n; column++) {
    gdouble pivot = matrix[PXL_AT (column, column)],
            inverse = pivot > 0 ? 1 / pivot : PXL_NAN;

    PXL_UNROLL_IF_CONSTANT
    PXL_SHARE_OUT (i, n - column)
    unscaled[column + 1 + i] = matrix[PXL_AT (column + 1 + i, column)];
    PXL_MEET ();
    PXL_UNROLL_IF_CONSTANT
    PXL_SHARE_OUT (i, n - column)
    {
      guint32 row = column + 1 + i;
      gdouble scaled = matrix[PXL_AT (row, column)] = unscaled[row] * inverse;

      PXL_UNROLL_IF_CONSTANT
      for (guint32 k = column + 1; k <= row; k++)
        matrix[PXL_AT (row, k)] -= scaled * unscaled[k];
    }
    if (PXL_IS_LEADER)
      matrix[PXL_AT (column, column)] = inverse;
    PXL_MEET ();
  }
}

PXL_INLINE void
pxl_solve (PXL_LOCAL PxlFitWork *work, guint32 n)
{
  PXL_UNROLL_IF_CONSTANT
  for (guint32 done = 0; done < n; done++) {
    guint32 i = n - 1 - done;
    gdouble rest = work->matrix[PXL_AT (n, i)];

    PXL_UNROLL_IF_CONSTANT
    for (guint32 k = n - 1; k > i; k--)
      rest -= work->matrix[PXL_AT (k, i)] * work->step[k];
    work->step[i] = rest;
  }
}

/* A spot keeps its sign, stays in the window, and moves no farther than the
 * model is about linear. */
PXL_INLINE void
pxl_move_spot (const PxlFitPlan *plan, PXL_LOCAL PxlGaussian *spot,
    PXL_LOCAL const gdouble *step)
{
  const PxlFitTask *task = &plan->task;
  gdouble sigma = spot->sigma, flux = spot->flux + step[0];

  spot->flux = flux / spot->flux > 0.25 ? flux : spot->flux / 4;
  spot->x = pxl_within (spot->x + pxl_within (step[1], -sigma / 2, sigma / 2),
      task->left, task->left + (gdouble) (task->n_columns * task->bin) - 1);
  spot->y = pxl_within (spot->y + pxl_within (step[2], -sigma / 2, sigma / 2),
      task->top, task->top + (gdouble) (task->n_rows * task->bin) - 1);
  if (plan->per_spot == 4)
    spot->sigma =
        pxl_within (sigma + pxl_within (step[3], -sigma / 4, sigma / 3),
            task->least_sigma, task->most_sigma);
}

/* Goes back half way to where the last step started. */
PXL_INLINE void
pxl_retreat (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work)
{
  work->n_retreats++;
  work->sky = (work->sky + work->sky_before) / 2;
  for (guint32 i = 0; i < plan->n_free; i++) {
    PxlGaussian now = work->spots[i], before = work->spots_before[i];
    PxlGaussian between = { (now.x + before.x) / 2, (now.y + before.y) / 2,
      (now.flux + before.flux) / 2, (now.sigma + before.sigma) / 2 };

    work->spots[i] = between;
  }
}

/* The first round of a fresh fit finds only the fluxes and the sky. */
PXL_INLINE guint32
pxl_round_is_linear (const PxlFitPlan *plan, guint32 round)
{
  return round == 0 && plan->task.flags & PXL_FIT_IS_FRESH;
}

/* Retreats, or else makes the matrix ready to be factorised. The weights change
 * from round to round, so chi squared may rise a little on a good step. */
PXL_INLINE void
pxl_begin_step (
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, guint32 round)
{
  work->chi2 = work->matrix[PXL_AT (plan->n_parameters, plan->n_parameters)];
  work->has_retreated = work->chi2 > 1.05 * work->chi2_before + 1 &&
      work->n_retreats < 3 && round + 1 < PXL_MAX_ROUNDS;
  if (work->has_retreated)
    pxl_retreat (plan, work);
  else
    pxl_restrain (plan, work, pxl_round_is_linear (plan, round));
}

PXL_INLINE void
pxl_take_step (
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, guint32 round)
{
  guint32 n = plan->n_parameters, is_linear = pxl_round_is_linear (plan, round);
  guint32 is_last = round + 1 == PXL_MAX_ROUNDS;

  work->slack = work->chi2 - work->matrix[PXL_AT (n, n)];
  if (work->freedom < 1 || !(work->slack < INFINITY)) {
    work->slack = INFINITY;
    work->is_done = 1;
    return;
  }
  pxl_solve (work, n);
  work->n_retreats = 0;
  work->chi2_before = is_linear ? INFINITY : work->chi2;
  work->sky_before = work->sky;
  work->sky += work->step[0];
  for (guint32 i = 0, first = 1; i < plan->n_free;
       i++, first += plan->per_spot) {
    work->spots_before[i] = work->spots[i];
    pxl_move_spot (plan, &work->spots[i], work->step + first);
  }
  /* Where the model does not suit, the errors are that much larger. */
  work->is_done = is_last ||
      (!is_linear &&
          work->slack < PXL_SLACK_WHEN_DONE * (1 + work->chi2 / work->freedom));
}

#endif
