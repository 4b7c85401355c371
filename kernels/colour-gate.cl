/* Clears the bitmap's pixels whose colour is outside the gate, with one group
 * for each chunk. */
#include "common/gate.cl"
#include "common/group.cl"

KERNEL (GROUP_SIZE)
keep_colours (GATE_ARGUMENTS, global uint *restrict bitmap)
{
  local GatedTile gated;
  local uint sum;
  uint item = (uint) get_local_id (0), count = 0;

  for (uint tile = chunk_start (&params); tile < chunk_end (&params);
       tile += GROUP_SIZE) {
    uint bits = tile + item < params.n_words ? bitmap[tile + item] : 0;
    uint kept = gate_word (
        &gate, pixels, &gated, bits, word_origin (&params, tile + item));

    if (kept != bits)
      bitmap[tile + item] = kept;
    count += popcount (kept);
  }
  store_chunk_count (&sum, count, state->counts);
}
