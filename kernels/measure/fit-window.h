/* Reads a fit's window from the frame, and takes out what is not fitted: the
 * background's plane and the neighbours' light. */
#ifndef PXL_FIT_WINDOW_H
#define PXL_FIT_WINDOW_H

#include "fit-model.h"

/* The pixels (@x, @y) of the window, (@x + bin, @y) and so on. NaN outside the
 * frame. */
PXL_INLINE PxlLanes
pxl_read_pixels (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    const PxlFitTask *task, guint32 x, guint32 y)
{
  gint32 left = task->left + (gint32) x, top = task->top + (gint32) y;
  float pixels[PXL_LANES];

  if (PXL_LANES > 1 && task->bin == 1 && (guint32) top < params->height &&
      left >= 0 && (guint32) left + PXL_LANES <= params->width)
    return pxl_load_lanes (
        &values[(guint32) top * params->width + (guint32) left]);
  for (guint32 i = 0; i < PXL_LANES; i++)
    pixels[i] =
        pxl_held_at (params, values, left + (gint32) (i * task->bin), top);
  return pxl_load_lanes (pixels);
}

/* Less the background. NaN if any of its pixels is masked, saturated or outside
 * the frame. */
PXL_INLINE PxlLanes
pxl_read_cell (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    const PxlFitTask *task, guint32 column, guint32 row)
{
  PxlLanes none = pxl_lanes_of (NAN),
           steps = PXL_LANE_NUMBERS * (float) task->bin;
  PxlLanes sum = pxl_choose_lanes (
      PXL_LANE_NUMBERS + (float) column < (float) task->n_columns,
      pxl_lanes_of (0), none);

  if (column >= task->n_columns)
    return none;
  for (guint32 y = row * task->bin; y < (row + 1) * task->bin; y++) {
    for (guint32 x = column * task->bin; x < (column + 1) * task->bin; x++) {
      PxlLanes value = pxl_read_pixels (params, values, task, x, y);

      sum += pxl_choose_lanes (value < params->saturation,
          value - task->level -
              (task->slope_x * (steps + (float) x) + task->slope_y * (float) y),
          none);
    }
  }
  return sum;
}

/* Leaves the number of cells that are used as the first sum's parts. */
PXL_INLINE void
pxl_read_window (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, PxlWindow *window)
{
  const PxlFitTask *task = &plan->task;
  PxlLanes zero = pxl_lanes_of (0);

  PXL_SHARE_OUT_LANES (part, PXL_N_PARTS)
  {
    PxlLanes n_used = zero;

    PXL_FOR_CELLS_OF (part, cell)
    {
      PxlLanes light = pxl_read_cell (
          params, values, task, PXL_COLUMN_OF (cell), PXL_ROW_OF (cell));
      /* Only NaN is not within that. */
      PxlMask is_used = light <= INFINITY;

      window->data[PXL_OWN (cell)] = pxl_choose_lanes (is_used, light, zero);
      window->variance[PXL_OWN (cell)] = pxl_choose_lanes (is_used,
          pxl_lanes_of (task->sky_variance * (float) (task->bin * task->bin)),
          pxl_lanes_of (INFINITY));
      n_used += pxl_choose_lanes (is_used, pxl_lanes_of (1), zero);
    }
    pxl_store_lanes (&work->parts[0][part], n_used);
  }
}

PXL_INLINE void
pxl_take_neighbours_out (const PxlFitPlan *plan,
    PXL_GLOBAL const PxlFitSpot *spots, PXL_LOCAL PxlFitWork *work,
    PxlWindow *window)
{
  const PxlFitTask *task = &plan->task;

  for (guint32 done = 0; done < task->n_fixed; done += PXL_MAX_FREE_SPOTS) {
    guint32 n = PXL_MIN (task->n_fixed - done, PXL_MAX_FREE_SPOTS);

    PXL_SHARE_OUT (i, n)
    work->spots[i] = spots[task->n_free + done + i].value;
    PXL_MEET ();
    pxl_find_profiles (plan, work, n);
    PXL_SHARE_OUT_LANES (cell, plan->n_cells)
    {
      PxlLanes light = pxl_light_in_cell (plan, work, n, cell);

      window->data[PXL_OWN (cell)] -= light;
      window->variance[PXL_OWN (cell)] += task->inverse_gain * light;
    }
    PXL_MEET ();
  }
}

#endif
