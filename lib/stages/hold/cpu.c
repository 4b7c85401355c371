#include "hold.h"

#include <math.h>

#include "cpu/task.h"
#include "held-value.h"

PXL_INLINE void
copy_row_with (
    const PxlView *view, guint left, guint right, guint y, gfloat *restrict to)
{
  for (guint x = left; x < right; x++)
    to[x] = pxl_held_value (view, x, y);
}

/* Grey samples of a constant size make a loop that the compiler vectorises. */
PXL_INLINE void
copy_grey_row (const PxlView *view, guint sample_bytes, guint left, guint right,
    guint y, gfloat *restrict to)
{
  PxlLayout layout = view->rule.layout;
  const guint8 *from = pxl_address (&view->rule, &view->frame, 0, 0, y);

  layout.sample_bytes = sample_bytes;
  layout.big_endian = FALSE;
  for (gsize x = left; x < right; x++)
    to[x] = (gfloat) pxl_read_sample (&layout, from + x * sample_bytes);
}

static void
copy_row (const PxlRowInput *input, guint y, gfloat *to)
{
  const PxlView view = input->view;
  const PxlLayout *layout = &view.rule.layout;
  guint left = input->region.left, right = input->region.right;

  if (view.rule.reduce != PXL_REDUCE_FIRST ||
      view.rule.difference != PXL_DIFFERENCE_NONE || layout->is_q8 ||
      layout->big_endian || layout->step_bytes != layout->sample_bytes)
    copy_row_with (&view, left, right, y, to);
  else if (layout->sample_bytes == 1)
    copy_grey_row (&view, 1, left, right, y, to);
  else
    copy_grey_row (&view, 2, left, right, y, to);
  for (guint x = left; input->mask && x < right; x++)
    if (!pxl_is_unmasked (&input->region, input->mask, x, y))
      to[x] = NAN;
}

static void
fill_with_nan (gfloat *row, guint start, guint end)
{
  for (guint x = start; x < end; x++)
    row[x] = NAN;
}

static void
copy_band (gpointer data, guint band)
{
  const PxlCpuTask *task = data;
  const PxlRegion *region = &task->input.region;
  const PxlHeldFrame *frame = *task->parent.plan->held;

  for (guint y = frame->height * band / task->n_bands;
       y < frame->height * (band + 1) / task->n_bands; y++) {
    gfloat *row = frame->values + (gsize) y * frame->width;

    if (y < region->top || y >= region->bottom) {
      fill_with_nan (row, 0, frame->width);
      continue;
    }
    fill_with_nan (row, 0, region->left);
    copy_row (&task->input, y, row);
    fill_with_nan (row, region->right, frame->width);
  }
}

static gboolean
hold (PxlTask *task, gpointer pool, GError **error)
{
  if (!pxl_held_frame_allocate (pxl_hold_take_frame (task->plan, pool), error))
    return FALSE;
  pxl_parallel_run (copy_band, task, ((PxlCpuTask *) task)->n_bands);
  return TRUE;
}

const PxlStageCode pxl_hold_cpu = { sizeof (PxlHeldFramePool), hold,
  pxl_held_frame_pool_clear };
