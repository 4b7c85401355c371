/* Clears the bitmap's pixels whose colour is outside the gate, with one group
 * for each chunk. */
#include "common/gate.cl"
#include "common/group.cl"

KERNEL (GROUP_SIZE)
keep_colours (GATE_ARGUMENTS, global uint *restrict bitmap)
{
  local GatedSlab gated;
  local uint sum;
  uint item = (uint) get_local_id (0), count = 0;

  for (uint slab = chunk_start (&params); slab < chunk_end (&params);
       slab += GROUP_SIZE) {
    uint bits = slab + item < params.n_words ? bitmap[slab + item] : 0;
    uint kept = gate_word (
        &gate, pixels, &gated, bits, word_origin (&params, slab + item));

    if (kept != bits)
      bitmap[slab + item] = kept;
    count += popcount (kept);
  }
  store_chunk_count (&sum, count, state->counts);
}
