/* Copies to @peaks those pixels of the bitmap that are the strongest of their
 * neighbourhood, with one group for each chunk. */
#include "common/group.cl"
#include "common/peak.h"

KERNEL (GROUP_SIZE)
keep_peaks (FRAME_ARGUMENTS, global const uint *restrict bitmap,
    global uint *restrict peaks)
{
  local uint sum;
  PxlView view = FRAME_VIEW;
  uint count = 0;

  for (uint i = chunk_start (&params) + (uint) get_local_id (0);
       i < chunk_end (&params); i += GROUP_SIZE) {
    uint2 at = word_origin (&params, i);
    uint bits = pxl_peak_bits (&view, &params.region, bitmap,
        (PxlCompare) params.compare, at.x, at.y, bitmap[i], params.peak_radius);

    peaks[i] = bits;
    count += popcount (bits);
  }
  store_chunk_count (&sum, count, state->counts);
}
