/* Thins a slab of the bitmap to the pixels whose colour is within the gate. The
 * format is a matter of arguments, so it needs no build of its own. */
#include "colour.h"
#include "frame.cl"

#define GATE_ARGUMENTS \
  FRAME_ARGUMENTS, PxlGate gate, global const uchar *restrict pixels

typedef struct
{
  /* For each word of a slab: its bits, and its first pixel as x | y << 16. */
  uint2 words[GROUP_SIZE];
  uint rejected[GROUP_SIZE];
} GatedSlab;

/* Every item of a group must call this, with the @bits of its word that starts
 * @at. It returns those that pass. */
PXL_INLINE uint
gate_word (const PxlGate *gate, global const uchar *pixels,
    local GatedSlab *slab, uint bits, uint2 at)
{
  global const uchar *planes[3];
  uint item = (uint) get_local_id (0);

  PXL_UNROLL
  for (uint c = 0; c < 3; c++)
    planes[c] = pixels + gate->plane_offset_bytes[c];
  slab->words[item] = (uint2) (bits, at.x | at.y << 16);
  slab->rejected[item] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  /* An item takes four neighbouring pixels at a time, so that the loads of
   * neighbouring items coalesce. */
  for (uint first = 4 * item; first < GROUP_SIZE * PXL_WORD_PIXELS;
       first += 4 * GROUP_SIZE) {
    uint2 word = slab->words[first / PXL_WORD_PIXELS];
    uint four = word.x & 15u << first % PXL_WORD_PIXELS, failing = 0;

    if (!four)
      continue;
    PXL_UNROLL
    for (uint i = 0; i < 4; i++) {
      /* In place of a pixel that is not selected it tests one that is: without
       * a branch, all loads are in flight at once. */
      uint bit = first % PXL_WORD_PIXELS + i;

      bit = four & 1u << bit ? bit : pxl_lowest_bit (four);
      failing |= (pxl_gate_passes_at (
                      gate, planes, (word.y & 0xffff) + bit, word.y >> 16) ^
                     1)
          << bit;
    }
    if (failing)
      atomic_or (&slab->rejected[first / PXL_WORD_PIXELS], failing);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  return bits ^ slab->rejected[item];
}
