/* Subtracts each pixel's running background from the smoothed frame, gives it
 * its noise, and learns the frame. @history has each pixel's background and
 * deviation, laid out as the Q8 plane is. */
#include "common/running.h"
#include "common/strip-output.cl"

#define RUNNING_ARGUMENTS \
  FRAME_ARGUMENTS, PxlLearning learning, global int2 *restrict history

#define OWN_PROBES (PXL_N_PROBES / SINGLE_GROUP_SIZE)

/* Adds up @part over the group. Every item must call it. */
PXL_INLINE uint4
add_up_group (local uint *sums, uint4 part)
{
  if (get_local_id (0) == 0)
    sums[0] = sums[1] = sums[2] = sums[3] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (part.x)
    atomic_add (&sums[0], part.x);
  if (part.y)
    atomic_add (&sums[1], part.y);
  if (part.z)
    atomic_add (&sums[2], part.z);
  if (part.w)
    atomic_add (&sums[3], part.w);
  barrier (CLK_LOCAL_MEM_FENCE);
  part = (uint4) (sums[0], sums[1], sums[2], sums[3]);
  barrier (CLK_LOCAL_MEM_FENCE);
  return part;
}

/* Leaves the frame's exposure in @state. It runs as a single group. */
KERNEL (SINGLE_GROUP_SIZE)
follow_exposure (RUNNING_ARGUMENTS)
{
  local uint sums[4];
  const PxlRegion *region = &params.region;
  PxlView view = FRAME_VIEW;
  PxlProbe probes[OWN_PROBES];
  /* The probes that have weight, all weight, and that for brighter and
   * darker. */
  uint4 votes = 0;
  uint gain = 0, first_bit;

  PXL_UNROLL_ON_GPU
  for (uint i = 0; i < OWN_PROBES; i++) {
    uint probe = i * SINGLE_GROUP_SIZE + (uint) get_local_id (0);
    uint x = pxl_probe_position (region->left, region->right,
        probe % PXL_PROBE_COLUMNS, PXL_PROBE_COLUMNS);
    uint y = pxl_probe_position (
        region->top, region->bottom, probe / PXL_PROBE_COLUMNS, PXL_PROBE_ROWS);
    int2 past = learning.is_first ? 0 : history[q8_index (&params, x, y)];
    PxlProbe found = pxl_make_probe (&learning,
        smoothed_at (&state->filter, region, &view, mask, x, y), past.x,
        past.y);

    found.weight *= pxl_is_unmasked (region, mask, x, y);
    votes += (uint4) (found.weight > 0, found.weight,
        found.vote > 0 ? found.weight : 0, found.vote < 0 ? found.weight : 0);
    probes[i] = found;
  }
  votes = add_up_group (sums, votes);
  first_bit = pxl_exposure_has_changed (votes.x, votes.y, votes.z, votes.w)
      ? PXL_FIRST_GAIN_BIT
      : 0;
  for (uint bit = first_bit; bit > 0; bit /= 2) {
    uint weight = 0;

    for (uint i = 0; i < OWN_PROBES; i++)
      weight += pxl_weight_at_gain (probes[i], gain | bit);
    if (2 * add_up_group (sums, (uint4) (weight, 0, 0, 0)).x > votes.y)
      gain |= bit;
  }
  if (get_local_id (0) == 0) {
    PxlExposure last = { state->gain, state->exposure_excess };
    PxlExposure next = pxl_next_exposure (&learning, last, gain);

    state->gain = next.gain;
    state->exposure_excess = next.excess;
  }
}

PXL_INLINE void
subtract_and_learn (const PxlKernelParams *params, const PxlLearning *learning,
    global const PxlState *state, global int2 *history, Strip *strip)
{
  PxlExposure exposure = { state->gain, state->exposure_excess };
  int2 past[PXL_STRIP_ROWS];

  /* All loads come before any store, so that none waits for another. */
  FOR_STRIP_ROWS (i) {
    past[i] = learning->is_first || strip->top + i >= params->region.bottom
        ? (int2) (strip->values[i], 0)
        : history[q8_index (params, strip->x, strip->top + i)];
  }
  FOR_STRIP_ROWS (i) {
    int background = past[i].x, deviation = past[i].y;

    if (exposure.gain != PXL_UNIT_GAIN)
      background =
          pxl_expose (learning, exposure.gain, background, strip->values[i]);
    strip->values[i] -= background;
    strip->noise[i] = pxl_running_noise (
        learning, exposure, pxl_standard_deviation (deviation));
    pxl_learn (learning, strip->values[i], &background, &deviation);
    if (strip->top + i < params->region.bottom)
      history[q8_index (params, strip->x, strip->top + i)] =
          (int2) (background, deviation);
  }
}

#define STRIP_ARGUMENTS RUNNING_ARGUMENTS

STRIP_KERNELS (
    learn, subtract_and_learn (&params, &learning, state, history, &strip))
