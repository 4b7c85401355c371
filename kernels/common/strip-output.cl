/* The two ways for a finished strip to go on. Its values go to the Q8 plane
 * if later stages need them. If only a plain selection follows, the same kernel
 * does that too, and no plane is written at all. */
#include "list.cl"
#include "strip.cl"

PXL_INLINE void
write_to_plane (
    const PxlKernelParams *params, const Strip *strip, global int *q8)
{
  FOR_STRIP_ROWS (i) {
    uint index = q8_index (params, strip->x, strip->top + i);

    if (strip->top + i >= params->region.bottom)
      continue;
    q8[index] = strip->values[i];
    if (params->noise_plane_offset)
      q8[params->noise_plane_offset + index] = strip->noise[i];
  }
}

/* The strips of a group are whole words: the host launches append_to_list()
 * only with groups of 32 or more. */
#define GROUP_WORDS ((GROUP_SIZE + 31) / 32 * PXL_STRIP_ROWS)

typedef struct
{
  /* For each word: its selected pixels, and the group's points before it. */
  uint bits[GROUP_WORDS], ranks[GROUP_WORDS];
  uint count, base;
} Appending;

PXL_INLINE void
append_to_list (const PxlKernelParams *params, global const uint *mask,
    global PxlState *state, const Strip *strip, local Appending *group,
    global uchar *list)
{
  uint item = (uint) get_local_id (0), bit = item % PXL_WORD_PIXELS;
  uint first_word = item / PXL_WORD_PIXELS * PXL_STRIP_ROWS, selected = 0;

  if (item < GROUP_WORDS)
    group->bits[item] = 0;
  if (item == 0)
    group->count = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_STRIP_ROWS (i) {
    if (passes_q8_test (params, params->threshold, strip->values[i],
            (uint) strip->noise[i]) &&
        pxl_is_unmasked (&params->region, mask, strip->x, strip->top + i)) {
      atomic_or (&group->bits[first_word + i], 1u << bit);
      selected |= 1u << i;
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item < GROUP_WORDS && group->bits[item])
    group->ranks[item] =
        atomic_add (&group->count, popcount (group->bits[item]));
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item == 0)
    group->base =
        reserve_places (params, state, group->count, params->threshold, list);
  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_STRIP_ROWS (i) {
    uint place;

    if (!(selected & 1u << i))
      continue;
    place = group->base + group->ranks[first_word + i] +
        popcount (group->bits[first_word + i] & ~(~0u << bit));
    if (place < params->capacity)
      store_point (params, list, place,
          (uint2) (strip->x | (strip->top + i) << 16, (uint) strip->values[i]),
          (uint) strip->noise[i]);
  }
}

/* Defines the kernels NAME_to_plane and NAME_to_list, with one item for each
 * strip. They take STRIP_ARGUMENTS and then their output. WORK changes `strip`
 * after it has been smoothed. */
#define STRIP_KERNELS(NAME, WORK)                                       \
  KERNEL (GROUP_SIZE)                                                   \
  NAME##_to_plane (STRIP_ARGUMENTS, global int *restrict q8)            \
  {                                                                     \
    PxlView view = FRAME_VIEW;                                          \
    Strip strip;                                                        \
                                                                        \
    smooth_strip (&state->filter, &params.region, &view, mask, &strip); \
    WORK;                                                               \
    write_to_plane (&params, &strip, q8);                               \
  }                                                                     \
                                                                        \
  KERNEL (GROUP_SIZE)                                                   \
  NAME##_to_list (STRIP_ARGUMENTS, global uchar *restrict list)         \
  {                                                                     \
    local Appending group;                                              \
    PxlView view = FRAME_VIEW;                                          \
    Strip strip;                                                        \
                                                                        \
    smooth_strip (&state->filter, &params.region, &view, mask, &strip); \
    WORK;                                                               \
    append_to_list (&params, mask, state, &strip, &group, list);        \
  }
