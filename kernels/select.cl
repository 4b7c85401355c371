/* Tests every pixel against the threshold. append writes the list at once, in
 * any order; mark writes the bitmap for later stages instead. */
#include "common/batch.cl"
#include "common/group.cl"
#include "common/list.cl"

/* One item for each word. */
KERNEL (GROUP_SIZE)
append (FRAME_ARGUMENTS, global uchar *restrict list)
{
  local AppendedSlab appended;
  local ushort batches[2 * GROUP_SIZE];
  PxlView view = FRAME_VIEW;
  int threshold = threshold_in_use (&params, state);
  uint bits;

  begin_append (&appended);
  bits = select_slab (&params, &view, mask, threshold, batches);
  append_word (&params, &view, state, threshold, &appended, bits,
      word_origin (&params, (uint) get_global_id (0)), list);
}

/* One group for each chunk. It writes the bitmap half a word at a time. */
KERNEL (GROUP_SIZE)
mark (FRAME_ARGUMENTS, global ushort *restrict batches)
{
  local uint sum;
  PxlView view = FRAME_VIEW;
  int threshold = threshold_in_use (&params, state);
  uint count = 0;

#pragma unroll 1
  for (uint i = 2 * chunk_start (&params) + (uint) get_local_id (0);
       i < 2 * chunk_end (&params); i += GROUP_SIZE) {
    uint bits = select_batch (&params, &view, mask, threshold, i);

    batches[i] = (ushort) bits;
    count += popcount (bits);
  }
  store_chunk_count (&sum, count, state->counts);
}
