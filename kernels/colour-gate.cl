/* Clears the bitmap's pixels whose colour is outside the gate, with one group
 * for each chunk. The format is a matter of arguments, so one build serves
 * all. */
#include "common/colour.h"
#include "common/group.cl"

KERNEL (GROUP_SIZE)
keep_colours (FRAME_ARGUMENTS, PxlGate gate,
    global const uchar *restrict pixels, global uint *restrict bitmap)
{
  /* For each word of a tile: its bits, and its first pixel as x | y << 16. */
  local uint2 words[GROUP_SIZE];
  local uint rejected[GROUP_SIZE], sum;
  global const uchar *planes[3];
  uint item = (uint) get_local_id (0), count = 0;

  PXL_UNROLL
  for (uint c = 0; c < 3; c++)
    planes[c] = pixels + gate.plane_offset_bytes[c];
  for (uint tile = chunk_start (&params); tile < chunk_end (&params);
       tile += GROUP_SIZE) {
    uint bits = tile + item < params.n_words ? bitmap[tile + item] : 0;
    uint2 at = word_origin (&params, tile + item);

    words[item] = (uint2) (bits, at.x | at.y << 16);
    rejected[item] = 0;
    barrier (CLK_LOCAL_MEM_FENCE);
    /* An item takes four neighbouring pixels at a time, so that the loads of
     * neighbouring items coalesce. */
    for (uint first = 4 * item; first < GROUP_SIZE * PXL_WORD_PIXELS;
         first += 4 * GROUP_SIZE) {
      uint2 word = words[first / PXL_WORD_PIXELS];
      uint four = word.x & 15u << first % PXL_WORD_PIXELS, failing = 0;

      if (!four)
        continue;
      PXL_UNROLL
      for (uint i = 0; i < 4; i++) {
        /* In place of a pixel that is not selected it tests one that is:
         * without a branch, all loads are in flight at once. */
        uint bit = first % PXL_WORD_PIXELS + i;

        bit = four & 1u << bit ? bit : pxl_lowest_bit (four);
        failing |= (pxl_gate_passes_at (
                        &gate, planes, (word.y & 0xffff) + bit, word.y >> 16) ^
                       1)
            << bit;
      }
      if (failing)
        atomic_or (&rejected[first / PXL_WORD_PIXELS], failing);
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    if (rejected[item])
      bitmap[tile + item] = bits ^= rejected[item];
    count += popcount (bits);
  }
  store_chunk_count (&sum, count, state->counts);
}
