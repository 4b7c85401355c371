/* The first two kernels: one indexes the list by words, and the other joins the
 * runs that touch, by union-find. */
#include "forest.cl"

/* The bits of the word that has point @i, from that point's own on. */
PXL_INLINE uint
rest_of_word (const Work *work, uint i)
{
  uint position = POSITION (i), bits = 1u << position % PXL_WORD_PIXELS;

  for (bool is_in_word = true; is_in_word;) {
    PXL_UNROLL
    for (uint load = 0; load < LOADS_IN_FLIGHT; load++) {
      uint next = POSITION (min (++i, work->n_points - 1));

      is_in_word &= follows_in_word (next, position);
      bits |= (uint) is_in_word << next % PXL_WORD_PIXELS;
      position = next;
    }
  }
  return bits;
}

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
    work->parents[i] = i;
    work->bits[i] = rest_of_word (work, i);
    if (is_in_frame (work, POSITION (i)) &&
        !follows_in_word (POSITION (i), POSITION_BEFORE (i)))
      *word_entry (work, POSITION (i)) = i;
  }
}

/* @earlier lies before @later in the frame. Most runs touch only one earlier
 * run and are still roots, so this tries to link them before it looks for any
 * root. */
PXL_INLINE void
join (const Work *work, uint later, uint earlier)
{
  while (atomic_cmpxchg (&work->parents[later], later, earlier) != later) {
    uint one = find_root (work->parents, later),
         other = find_root (work->parents, earlier);

    if (POSITION (one) == POSITION (other))
      return;
    later = POSITION (one) > POSITION (other) ? one : other;
    earlier = later == one ? other : one;
  }
}

/* The first point of the run that has @bit of @word. */
PXL_INLINE uint
run_in_word (Word word, uint bit)
{
  uint starts = word.bits & ~(word.bits << 1);

  return point_in_word (word, 31 - clz (starts & ((2u << bit) - 1)));
}

/* The earlier runs that a run is to be joined to. */
typedef struct
{
  /* The word above, and one pixel of each such run in it. */
  Word above;
  uint pixels_above;
  /* A run in the words to either side, or NO_POINT. */
  uint left, right;
} Neighbours;

/* @run is the bits of the run that starts at @position. A neighbour in another
 * word is left out if the joins of the row above connect it anyway, since a
 * run's second join costs many times as much as its first. */
PXL_INLINE Neighbours
find_neighbours (const Work *work, uint position, uint run)
{
  /* Above the first row this wraps around to a row that no frame has. */
  uint up = position - PXL_ONE_ROW, x = PXL_X_OF (position);
  bool diagonal = work->params->rules.diagonal;
  bool at_left = (run & 1) && x > 0,
       at_right = run >> 31 && x < PXL_ONE_ROW - PXL_WORD_PIXELS;
  Word above = find_word (work, up, true),
       left = find_word (work, position - 1, at_left),
       upper_left = find_word (work, up - 1, at_left),
       upper_right = find_word (work, up + PXL_WORD_PIXELS, at_right);
  uint touched = above.bits & (diagonal ? run | run << 1 | run >> 1 : run);
  bool has_left = left.bits >> 31, has_upper_left = upper_left.bits >> 31;
  Neighbours found = { above, touched & ~(touched << 1), NO_POINT, NO_POINT };

  if ((has_left || (diagonal && has_upper_left)) &&
      !(has_upper_left && above.bits & 1))
    found.left = run_in_word (has_left ? left : upper_left, 31);
  if (diagonal && upper_right.bits & 1 && !(above.bits >> 31))
    found.right = upper_right.first;
  return found;
}

/* Takes one out of @neighbours, or returns NO_POINT. */
PXL_INLINE uint
take_neighbour (Neighbours *neighbours)
{
  uint pixels = neighbours->pixels_above, run = neighbours->left;

  if (pixels) {
    neighbours->pixels_above &= pixels - 1;
    return run_in_word (neighbours->above, pxl_lowest_bit (pixels));
  }
  if (run != NO_POINT) {
    neighbours->left = NO_POINT;
    return run;
  }
  run = neighbours->right;
  neighbours->right = NO_POINT;
  return run;
}

KERNEL (GROUP_SIZE)
join_runs (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  FOR_EACH_POINT (i) {
    uint position = POSITION (i), run = rest_of_run (work, i), other;
    Neighbours neighbours;

    if (!is_in_frame (work, position) || continues_run (work, i))
      continue;
    neighbours = find_neighbours (work, position, run);
    other = take_neighbour (&neighbours);
    if (other == NO_POINT)
      open_slot (work, i, position);
    /* The items of a GPU run in step, so they all share this one call. */
    for (; other != NO_POINT; other = take_neighbour (&neighbours))
      join (work, i, other);
  }
}
