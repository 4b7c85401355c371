/* Chooses a frame's threshold from the histogram of its values. */
#include "common/histogram.cl"

/* One group for each chunk. */
KERNEL (GROUP_SIZE)
count_values (FRAME_ARGUMENTS, global uint *histogram)
{
  local uint window[WINDOW];
  PxlView view = FRAME_VIEW;

  count_bins (&params, &view, 0, mask, window, histogram);
}

/* Leaves the automatic threshold in @state. It runs as a single group. */
KERNEL (SINGLE_GROUP_SIZE)
choose_threshold (FRAME_ARGUMENTS, global uint *histogram)
{
  local PxlMoments parts[SINGLE_GROUP_SIZE];
  local PxlSplit splits[SINGLE_GROUP_SIZE];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0);
  uint2 own = own_bins (pxl_bins (&view.rule));
  PxlMoments below = { 0, 0, 0 }, all = { 0, 0, 0 };

  parts[item] = pxl_moments (histogram, own.x, own.y);
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = 0; i < SINGLE_GROUP_SIZE; i++) {
    if (i == item)
      below = all;
    all.count += parts[i].count;
    all.sum += parts[i].sum;
    all.squares += parts[i].squares;
  }
  if (params.automatic != PXL_AUTO_OTSU || parts[item].count == 0)
    own.y = own.x;
  splits[item] = pxl_best_split (histogram, own.x, own.y, below, all);

  for (uint step = 1; step < SINGLE_GROUP_SIZE; step *= 2) {
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item % (2 * step) == 0)
      splits[item] = pxl_better_split (splits[item], splits[item + step]);
  }
  if (item == 0)
    state->threshold =
        pxl_auto_threshold (&view.rule, (PxlAuto) params.automatic, all,
            splits[0], params.sigma, params.threshold);
  clear_histogram (pxl_bins (&view.rule), histogram);
}
