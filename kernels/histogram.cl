/* The histogram behind automatic thresholds and the strongest points. It is
 * all zero between uses: the one group that reads it clears it. */

/* Levels counted in local memory: all of up to 12 bits, and of deeper formats
 * those around the run's first pixel, which is mostly background. */
#define WINDOW 4096u

#define SOLO (GROUP < PXL_SOLO_ITEMS ? GROUP : PXL_SOLO_ITEMS)

PXL_INLINE uint
level_at (const PxlNumbers *numbers, const PxlView *view, uint x, uint y)
{
  if (numbers->of_strengths)
    return strength_at (numbers, view, x, y);
  return (uint) (pxl_value_at (view, x, y) - pxl_lowest_value (&view->rule));
}

/* Counts the values of all pixels not left out or, with of_strengths, the
 * strengths of those in @words. One group for each run. */
KERNEL (GROUP)
count_levels (
    FRAME_ARGUMENTS, global const uint *restrict words, global uint *histogram)
{
  local uint window[WINDOW];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0);
  uint levels = pxl_levels (&view.rule), size = min (levels, WINDOW);
  uint2 first = word_origin (&numbers, run_start (&numbers));
  uint middle = level_at (&numbers, &view, first.x, first.y);
  uint low = min (sub_sat (middle, WINDOW / 2), levels - size);

  for (uint i = item; i < size; i += GROUP)
    window[i] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = run_start (&numbers) + item; i < run_end (&numbers);
       i += GROUP) {
    uint2 at = word_origin (&numbers, i);
    uint bits = numbers.of_strengths
        ? words[i]
        : pxl_open_bits (&numbers.region, mask, at.x, at.y);

    for (; bits; bits &= bits - 1) {
      uint level =
          level_at (&numbers, &view, at.x + pxl_lowest_bit (bits), at.y);

      if (level - low < size)
        atomic_inc (&window[level - low]);
      else
        atomic_inc (&histogram[level]);
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = item; i < size; i += GROUP)
    if (window[i])
      atomic_add (&histogram[low + i], window[i]);
}

/* The levels x..y - 1 that this item of a lone group takes. */
PXL_INLINE uint2
own_levels (const PxlRule *rule)
{
  uint levels = pxl_levels (rule), share = (levels + SOLO - 1) / SOLO;
  uint from = min ((uint) get_local_id (0) * share, levels);

  return (uint2) (from, min (from + share, levels));
}

PXL_INLINE void
clear_histogram (const PxlRule *rule, global uint *histogram)
{
  barrier (CLK_GLOBAL_MEM_FENCE);
  for (uint i = (uint) get_local_id (0); i < pxl_levels (rule); i += SOLO)
    histogram[i] = 0;
}

/* Leaves the automatic threshold in @state. One group. */
KERNEL (SOLO)
choose_threshold (FRAME_ARGUMENTS, global uint *histogram)
{
  local PxlMoments parts[SOLO];
  local PxlSplit splits[SOLO];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0);
  uint2 own = own_levels (&view.rule);
  PxlMoments below = { 0, 0, 0 }, all = { 0, 0, 0 };

  parts[item] = pxl_moments (histogram, own.x, own.y);
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = 0; i < SOLO; i++) {
    if (i == item)
      below = all;
    all.count += parts[i].count;
    all.sum += parts[i].sum;
    all.squares += parts[i].squares;
  }
  if (numbers.automatic != PXL_AUTO_OTSU || parts[item].count == 0)
    own.y = own.x;
  splits[item] = pxl_best_split (histogram, own.x, own.y, below, all);

  for (uint step = 1; step < SOLO; step *= 2) {
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item % (2 * step) == 0)
      splits[item] = pxl_better_split (splits[item], splits[item + step]);
  }
  if (item == 0)
    state->threshold =
        pxl_auto_threshold ((PxlAuto) numbers.automatic, all, splits[0],
            numbers.sigma, pxl_lowest_value (&view.rule), numbers.threshold);
  clear_histogram (&view.rule, histogram);
}
