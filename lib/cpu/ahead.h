/* Memory that is needed soon. A loop that only computes fetches it a little at
 * a time, so that the loop that reads it need not wait. */
#pragma once

#include "rows.h"

typedef struct
{
  const guint8 *data;
  gsize bytes;
} PxlAhead;

#define PXL_LINE_BYTES 64u

/* Fetches the next @n_lines cache lines, as far as there are any. */
PXL_INLINE void
pxl_ahead_fetch (PxlAhead *ahead, gsize n_lines)
{
  gsize bytes = MIN (n_lines * PXL_LINE_BYTES, ahead->bytes);

  for (gsize i = 0; i < bytes; i += PXL_LINE_BYTES)
    __builtin_prefetch (ahead->data + i, 0, 2);
  ahead->data += bytes;
  ahead->bytes -= bytes;
}

/* How many lines to fetch at each of @n_steps. */
static inline gsize
pxl_ahead_lines (PxlAhead ahead, gsize n_steps)
{
  return (ahead.bytes / PXL_LINE_BYTES + n_steps - 1) / n_steps;
}

/* The region's @n rows from @y on, in the frame's first plane. It is empty if
 * most of that memory lies beside the region. */
static inline PxlAhead
pxl_ahead_of_rows (const PxlRowInput *input, guint y, guint n)
{
  const PxlRegion *region = &input->region;
  const PxlView *view = &input->view;
  gsize stride = view->frame.stride_bytes[0];
  gsize row_bytes =
      (gsize) (region->right - region->left) * view->rule.layout.step_bytes;

  if (y >= region->bottom || (n > 1 && 2 * row_bytes < stride))
    return (PxlAhead){ view->frame.origin[0], 0 };
  return (
      PxlAhead){ pxl_address (&view->rule, &view->frame, 0, region->left, y),
    (MIN (n, region->bottom - y) - 1) * stride + row_bytes };
}
