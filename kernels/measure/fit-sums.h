/* The matrix of a fit: the weighted sums over its cells of the products of all
 * terms. They are taken for one spot or one pair of spots at a time, so that they
 * stay in registers however many spots there are. */
#ifndef PXL_FIT_SUMS_H
#define PXL_FIT_SUMS_H

#include "fit-model.h"

/* A spot's own sums are those of the sky, its four terms and the residual. */
#define PXL_N_OWN_TERMS 6u

/* Of a term, numbered as those are. */
PXL_INLINE guint32
pxl_row_of_own_term (const PxlFitPlan *plan, guint32 spot, guint32 term)
{
  return term == 0                  ? 0
      : term == PXL_N_OWN_TERMS - 1 ? plan->n_parameters
                                    : spot * plan->per_spot + term;
}

/* A lone spot works out its weights and residuals on the way. */
PXL_INLINE void
pxl_find_own_parts (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    const PxlWindow *window, guint32 spot, guint32 is_alone)
{
  PXL_SHARE_OUT_LANES (part, PXL_N_PARTS)
  {
    PxlLanes sums[PXL_MAX_SUMS];

    PXL_UNROLL_SUMS
    for (guint32 i = 0; i < PXL_MAX_SUMS; i++)
      sums[i] = pxl_lanes_of (0);
    PXL_FOR_CELLS_OF (part, cell)
    {
      PxlLanes terms[PXL_N_OWN_TERMS], weight;
      PxlLanes light = pxl_find_terms (plan, work, spot, cell, &terms[1]);

      terms[0] = pxl_lanes_of (1);
      terms[5] = is_alone
          ? window->data[PXL_OWN (cell)] - (float) work->sky - light
          : window->residual[PXL_OWN (cell)];
      weight = is_alone ? pxl_weigh_cell (plan, window, cell, light)
                        : window->weight[PXL_OWN (cell)];
      PXL_UNROLL_SUMS
      for (guint32 row = 0; row < PXL_N_OWN_TERMS; row++) {
        PXL_UNROLL_SUMS
        for (guint32 column = 0; column <= row; column++)
          sums[PXL_AT (row, column)] += weight * terms[row] * terms[column];
      }
    }
    PXL_UNROLL_SUMS
    for (guint32 i = 0; i < PXL_MAX_SUMS; i++)
      pxl_store_lanes (&work->parts[i][part], sums[i]);
  }
}

/* Those of a width that is not free are left out. */
PXL_INLINE void
pxl_add_up_own (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    const PxlWindow *window, guint32 spot, guint32 is_alone)
{
  pxl_find_own_parts (plan, work, window, spot, is_alone);
  PXL_MEET ();
  PXL_UNROLL_SUMS_ON_CPU
  PXL_SHARE_OUT (i, PXL_MAX_SUMS)
  {
    guint32 row = (i >= 1) + (i >= 3) + (i >= 6) + (i >= 10) + (i >= 15),
            column = i - PXL_AT (row, 0);

    if (plan->per_spot == 4 || (row != 4 && column != 4))
      work->matrix[PXL_AT (pxl_row_of_own_term (plan, spot, row),
          pxl_row_of_own_term (plan, spot, column))] =
          pxl_add_up_parts (work->parts[i]);
  }
  PXL_MEET ();
}

/* @other comes before @spot. */
PXL_INLINE void
pxl_add_up_pair (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    const PxlWindow *window, guint32 spot, guint32 other)
{
  PXL_SHARE_OUT_LANES (part, PXL_N_PARTS)
  {
    PxlLanes sums[16];

    PXL_UNROLL_SUMS
    for (guint32 i = 0; i < 16; i++)
      sums[i] = pxl_lanes_of (0);
    PXL_FOR_CELLS_OF (part, cell)
    {
      PxlLanes rows[4], columns[4], weight = window->weight[PXL_OWN (cell)];

      pxl_find_terms (plan, work, spot, cell, rows);
      pxl_find_terms (plan, work, other, cell, columns);
      PXL_UNROLL_SUMS
      for (guint32 i = 0; i < 16; i++)
        sums[i] += weight * rows[i / 4] * columns[i % 4];
    }
    PXL_UNROLL_SUMS
    for (guint32 i = 0; i < 16; i++)
      pxl_store_lanes (&work->parts[i][part], sums[i]);
  }
  PXL_MEET ();
  PXL_SHARE_OUT (i, 16)
  {
    if (i / 4 < plan->per_spot && i % 4 < plan->per_spot)
      work->matrix[PXL_AT (1 + spot * plan->per_spot + i / 4,
          1 + other * plan->per_spot + i % 4)] =
          pxl_add_up_parts (work->parts[i]);
  }
  PXL_MEET ();
}

/* Gives the window the weights and residuals of the spots as they stand. */
PXL_INLINE void
pxl_compare_with_model (
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, PxlWindow *window)
{
  pxl_find_profiles (plan, work, plan->n_free);
  PXL_SHARE_OUT_LANES (cell, plan->n_cells)
  {
    PxlLanes light = pxl_light_in_cell (plan, work, plan->n_free, cell);

    window->weight[PXL_OWN (cell)] = pxl_weigh_cell (plan, window, cell, light);
    window->residual[PXL_OWN (cell)] =
        window->data[PXL_OWN (cell)] - (float) work->sky - light;
  }
}

PXL_INLINE void
pxl_add_up_matrix (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    PxlWindow *window, guint32 is_alone)
{
  if (is_alone)
    pxl_find_profiles (plan, work, 1);
  else
    pxl_compare_with_model (plan, work, window);
  for (guint32 spot = 0; spot < plan->n_free; spot++) {
    pxl_add_up_own (plan, work, window, spot, is_alone);
    for (guint32 other = 0; other < spot; other++)
      pxl_add_up_pair (plan, work, window, spot, other);
  }
}

#endif
