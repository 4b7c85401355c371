/* Copies the frame's values for measuring. One item for each pixel. */
#include "common/frame.cl"
#include "common/held-value.h"

KERNEL (GROUP_SIZE)
hold_values (FRAME_ARGUMENTS, uint2 size, global float *restrict values)
{
  PxlView view = FRAME_VIEW;
  uint index = (uint) get_global_id (0), y = index / size.x,
       x = index - y * size.x;

  if (y < size.y)
    values[index] = pxl_is_unmasked (&params.region, mask, x, y)
        ? pxl_held_value (&view, x, y)
        : NAN;
}
