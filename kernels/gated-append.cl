/* The threshold, the colour gate and the append in one launch, since the host
 * takes longer over three launches than the bus over a frame of NV12. */
#include "common/batch.cl"
#include "common/gate.cl"
#include "common/list.cl"

/* One item for each word. */
KERNEL (GROUP_SIZE)
append_colours (GATE_ARGUMENTS, global uchar *restrict list)
{
  local AppendedSlab appended;
  local GatedSlab gated;
  local ushort batches[2 * GROUP_SIZE];
  PxlView view = FRAME_VIEW;
  int threshold = threshold_in_use (&params, state);
  uint2 at = word_origin (&params, (uint) get_global_id (0));
  uint bits;

  begin_append (&appended);
  bits = select_slab (&params, &view, mask, threshold, batches);
  bits = gate_word (&gate, pixels, &gated, bits, at);
  append_word (&params, &view, state, threshold, &appended, bits, at, list);
}
