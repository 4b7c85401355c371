/* Subtracts each pixel's running background from the fine plane, writes its
 * noise, and learns the frame. @history has each pixel's background and
 * deviation, laid out as the fine plane is. */
#include "common/running.h"
#include "common/strip.cl"

#define RUNNING_ARGUMENTS                                  \
  FRAME_ARGUMENTS, PxlLearning learning, global int *fine, \
      global int2 *restrict history

#define OWN_PROBES (PXL_N_PROBES / SINGLE_GROUP_SIZE)

/* Adds up @part over the group. It needs a barrier between two calls. */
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
  PxlProbe probes[OWN_PROBES];
  /* The probes that have weight, all weight, and that for brighter and darker. */
  uint4 votes = 0;
  uint gain = 0, first_bit;

  for (uint i = 0; i < OWN_PROBES; i++) {
    uint probe = i * SINGLE_GROUP_SIZE + (uint) get_local_id (0);
    uint x = pxl_probe_position (region->left, region->right,
        probe % PXL_PROBE_COLUMNS, PXL_PROBE_COLUMNS);
    uint y = pxl_probe_position (
        region->top, region->bottom, probe / PXL_PROBE_COLUMNS, PXL_PROBE_ROWS);
    int2 past = learning.is_first ? 0 : history[fine_index (&params, x, y)];
    PxlProbe found = pxl_make_probe (
        &learning, fine[fine_index (&params, x, y)], past.x, past.y);

    found.weight *= pxl_is_open (region, mask, x, y);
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

/* One item for each strip. */
KERNEL (GROUP_SIZE)
subtract_and_learn (RUNNING_ARGUMENTS)
{
  Strip strip = own_strip (&params.region);
  PxlExposure exposure = { state->gain, state->exposure_excess };

#pragma unroll 4
  for (uint y = strip.top; y < strip.bottom; y++) {
    uint index = fine_index (&params, strip.x, y);
    int value = fine[index];
    int2 past = learning.is_first ? (int2) (value, 0) : history[index];
    int background = past.x, deviation = past.y;

    if (exposure.gain != PXL_UNIT_GAIN)
      background = pxl_expose (&learning, exposure.gain, background, value);
    fine[index] = value - background;
    if (params.noise_plane_offset)
      fine[params.noise_plane_offset + index] = pxl_running_noise (
          &learning, exposure, pxl_standard_deviation (deviation));
    pxl_learn (&learning, value - background, &background, &deviation);
    history[index] = (int2) (background, deviation);
  }
}
