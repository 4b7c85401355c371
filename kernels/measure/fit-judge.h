/* What a finished fit says besides its values: their errors, the gain that its
 * residuals ask for, and whether a spot looks like two. All of it needs the
 * matrix as pxl_factorise() has left it, and the last two need the window as
 * pxl_compare_with_model() has. */
#ifndef PXL_FIT_JUDGE_H
#define PXL_FIT_JUDGE_H

#include "fit-model.h"

/* The root of a diagonal element of the matrix's inverse. */
PXL_INLINE gdouble
pxl_standard_error (
    PXL_LOCAL const gdouble *factor, guint32 n, guint32 parameter)
{
  gdouble solved[PXL_MAX_PARAMETERS], variance = 0;

  PXL_UNROLL_IF_CONSTANT
  for (guint32 row = 0; row < n; row++) {
    gdouble rest = row == parameter;

    PXL_UNROLL_IF_CONSTANT
    for (guint32 k = 0; k < row; k++)
      rest -= factor[PXL_AT (row, k)] * solved[k];
    solved[row] = rest;
    variance += rest * rest * factor[PXL_AT (row, row)];
  }
  return sqrt (variance);
}

/* The share of a cell's variance that the fit has left in its residual. */
PXL_INLINE PxlLanes
pxl_share_left (const PxlFitPlan *plan, PXL_LOCAL const PxlFitWork *work,
    guint32 cell, PxlLanes weight)
{
  /* A spot without a free width writes one term too many. */
  PxlLanes terms[PXL_MAX_PARAMETERS + 1], taken = pxl_lanes_of (0);

  terms[0] = pxl_lanes_of (1);
  for (guint32 spot = 0; spot < plan->n_free; spot++)
    pxl_find_terms (plan, work, spot, cell, &terms[1 + spot * plan->per_spot]);
  for (guint32 row = 0; row < plan->n_parameters; row++) {
    for (guint32 k = 0; k < row; k++)
      terms[row] -= (float) work->matrix[PXL_AT (row, k)] * terms[k];
    taken +=
        terms[row] * (terms[row] * (float) work->matrix[PXL_AT (row, row)]);
  }
  return 1.0f - weight * taken;
}

/* Regresses the squared residuals' excess over their variance on the light. */
PXL_INLINE void
pxl_judge_gain (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    const PxlWindow *window, PXL_GLOBAL PxlFitTask *to)
{
  PXL_SHARE_OUT_LANES (part, PXL_N_PARTS)
  {
    PxlLanes excess = pxl_lanes_of (0), norm = excess;

    PXL_FOR_CELLS_OF (part, cell)
    {
      PxlLanes light = pxl_light_in_cell (plan, work, plan->n_free, cell);
      PxlLanes weight = window->weight[PXL_OWN (cell)],
               residual = window->residual[PXL_OWN (cell)];
      PxlLanes left = pxl_share_left (plan, work, cell, weight);

      excess += weight * light * (weight * residual * residual - left);
      norm += (weight * light) * (weight * light) * left;
    }
    pxl_store_lanes (&work->parts[0][part], excess);
    pxl_store_lanes (&work->parts[1][part], norm);
  }
  PXL_MEET ();
  if (PXL_IS_LEADER) {
    to->gain_weight = pxl_add_up_parts (work->parts[1]);
    to->wanted_inverse_gain = plan->task.inverse_gain +
        pxl_add_up_parts (work->parts[0]) / (to->gain_weight + DBL_MIN);
  }
  PXL_MEET ();
}

/* Two close spots differ from one by its second derivatives: they are longer
 * across or down, longer along a diagonal, and wider. This projects the
 * residuals on those three shapes, and leaves the parts of the sums and then of
 * their norms. */
PXL_INLINE void
pxl_project_residuals (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    const PxlWindow *window, guint32 spot)
{
  PXL_LOCAL const PxlProfile *profiles = work->profiles[spot];
  float twice_sigma = (float) (2 * work->spots[spot].sigma);

  PXL_SHARE_OUT_LANES (part, PXL_N_PARTS)
  {
    PxlLanes zero = pxl_lanes_of (0);
    PxlLanes sums[6] = { zero, zero, zero, zero, zero, zero };

    PXL_FOR_CELLS_OF (part, cell)
    {
      PxlLanes weight = window->weight[PXL_OWN (cell)],
               residual = window->residual[PXL_OWN (cell)];
      PxlLanes xx = PXL_ACROSS (by_sigma) * PXL_DOWN (share),
               yy = PXL_ACROSS (share) * PXL_DOWN (by_sigma);
      PxlLanes shapes[3] = { xx - yy,
        PXL_ACROSS (by_centre) * (PXL_DOWN (by_centre) * twice_sigma),
        xx + yy };

      for (guint32 i = 0; i < 3; i++) {
        sums[i] += weight * shapes[i] * residual;
        sums[3 + i] += weight * shapes[i] * shapes[i];
      }
    }
    for (guint32 i = 0; i < 6; i++)
      pxl_store_lanes (&work->parts[i][part], sums[i]);
  }
}

PXL_INLINE void
pxl_judge_doubt (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    const PxlWindow *window, guint32 spot, PXL_GLOBAL PxlFitSpot *to)
{
  gdouble sums[3];

  pxl_project_residuals (plan, work, window, spot);
  PXL_MEET ();
  if (PXL_IS_LEADER) {
    for (guint32 i = 0; i < 3; i++)
      sums[i] = pxl_add_up_parts (work->parts[i]) *
          (work->spots[spot].flux < 0 ? -1 : 1) /
          sqrt (pxl_add_up_parts (work->parts[3 + i]) + DBL_MIN);
    to->doubt = sqrt (sums[0] * sums[0] + sums[1] * sums[1] +
        (sums[2] > 0 ? sums[2] * sums[2] : 0));
    to->doubt_angle = pxl_angle_of (sums[1], sums[0]) / 2;
  }
  PXL_MEET ();
}

#endif
