/* The first two kernels: one indexes the list by words, and the other joins the
 * runs that touch, by union-find. */
#include "forest.cl"

KERNEL (GROUP_SIZE)
index_words (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  if (get_global_id (0) == 0) {
    *work->n_slots = 0;
    *(global PxlHeader *) output =
        (PxlHeader){ 0, 0, work->measures.threshold, false };
  }
  FOR_EACH_POINT (i) {
    uint bits = 0, next = i;

    work->parents[i] = i;
    if (!is_in_frame (work, POSITION (i)) || continues_word (work, i))
      continue;
    do
      bits |= 1u << POSITION (next) % PXL_WORD_PIXELS;
    while (continues_word (work, ++next));
    work->bits[i] = bits;
    *word_entry (work, POSITION (i)) = i;
  }
}

PXL_INLINE void
join (const Work *work, uint a, uint b)
{
  for (;;) {
    uint one = find_root (work->parents, a),
         other = find_root (work->parents, b);

    if (POSITION (one) == POSITION (other))
      return;
    a = POSITION (one) > POSITION (other) ? one : other;
    b = a ^ one ^ other;
    if (atomic_cmpxchg (&work->parents[a], a, b) == a)
      return;
  }
}

/* Joins @run to each run that has one of @pixels in the word at @position, and
 * returns whether there was any. A position off the frame has no word. */
PXL_INLINE bool
join_to_word (const Work *work, uint run, uint position, uint pixels)
{
  uint first, bits, starts, touched;

  if (!pixels || !is_in_frame (work, position))
    return false;
  first = find_word (work, position);
  if (first >= work->n_points)
    return false;
  bits = work->bits[first];
  starts = bits & ~(bits << 1);
  touched = bits & pixels;
  for (uint rest = touched & ~(touched << 1); rest; rest &= rest - 1) {
    uint start = 31 - clz (starts & (rest ^ (rest - 1)));

    join (work, run, first + popcount (bits & ~(~0u << start)));
  }
  return touched != 0;
}

KERNEL (GROUP_SIZE)
join_runs (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;
  uint corners = params.rules.diagonal ? ~0u : 0;

  FOR_EACH_POINT (i) {
    uint position = POSITION (i), run = 0, next = i, x = PXL_X_OF (position);
    uint above = position - PXL_ONE_ROW, to_left, to_right;
    bool touches = false;

    if (!starts_run (work, i))
      continue;
    do
      run |= 1u << POSITION (next) % PXL_WORD_PIXELS;
    while (continues_run (work, ++next));
    to_left = x > 0 ? run << 31 : 0;
    to_right = x < PXL_ONE_ROW - PXL_WORD_PIXELS ? run >> 31 : 0;

    /* Above, to the left, and at the two upper corners. Above the first row
     * the position wraps around to a row that no frame has. */
#pragma unroll 1
    for (uint side = 0; side < 4; side++)
      touches |= join_to_word (work, i,
          side == 0       ? above
              : side == 1 ? position - 1
              : side == 2 ? above - 1
                          : above + PXL_WORD_PIXELS,
          side == 0       ? run | ((run << 1 | run >> 1) & corners)
              : side == 1 ? to_left
              : side == 2 ? to_left & corners
                          : to_right & corners);
    if (!touches)
      open_slot (work, i, position);
  }
}
