/* detect=objects: the steps that objects/scene.h lists. A launch costs the host more
 * than most of them cost the device. So a step shares its kernel with the one before,
 * if it needs only its own zone of that one, or nothing. */
#include "common/group.cl"
#include "objects/cells.h"
#include "objects/judge.h"
#include "objects/learn.h"
#include "objects/outline.h"

#define SCENE_ARGUMENTS \
  FRAME_ARGUMENTS, PxlObjectParams own, global uint *memory

/* Declares the scene, and the item's cell. That may lie below the last row. */
#define FIND_CELL                                           \
  const PxlScene scene = pxl_scene_at (&own.scene, memory); \
  const int cell = (int) get_global_id (0);                 \
  const int x = cell % own.scene.columns, y = cell / own.scene.columns

/* For a kernel with one group for each zone: runs its statement for the item's share
 * of the zone's cells, which are at x and y. */
#define OWN_ZONE ((int) get_group_id (0))
#define FOR_CELLS_OF_ZONE                                    \
  for (int i = (int) get_local_id (0), x, y;                 \
       i < PXL_ZONE_CELLS * PXL_ZONE_CELLS; i += GROUP_SIZE) \
    if (place_cell (&own.scene, i, &x, &y))

PXL_INLINE bool
place_cell (const PxlSceneParams *params, int index, int *x, int *y)
{
  *x =
      OWN_ZONE % params->zone_columns * PXL_ZONE_CELLS + index % PXL_ZONE_CELLS;
  *y =
      OWN_ZONE / params->zone_columns * PXL_ZONE_CELLS + index / PXL_ZONE_CELLS;
  return *x < params->columns && *y < params->rows;
}

KERNEL (GROUP_SIZE)
read_zones (SCENE_ARGUMENTS)
{
  const PxlScene scene = pxl_scene_at (&own.scene, memory);

  FOR_CELLS_OF_ZONE {
    int sums[3] = { 0, 0, 0 };

    PXL_UNROLL
    for (int c = 0; c < 3; c++)
      if (c < pxl_cell_components (&own.reader))
        sums[c] = pxl_add_up_cell (&own.scene, &own.reader, &params.region, c,
            frame + own.reader.plane_offset_bytes[c], x, y);
    pxl_store_colour (&own.scene, &scene, &params.region, mask, x, y,
        pxl_colour_of_cell (&own.reader, sums[0], sums[1], sums[2]));
    if (own.scene.frame > 0 && x % 2 == 0 && y % 2 == 0)
      pxl_probe_light (&own.scene, &scene, x, y);
  }
  barrier (CLK_GLOBAL_MEM_FENCE);
  if (get_local_id (0) == 0)
    pxl_survey_zone (&own.scene, &scene, OWN_ZONE);
}

/* There are few zones, so each group takes only a few, and all of a GPU's units share
 * the work. */
#define ZONES_PER_GROUP min (GROUP_SIZE, PXL_ZONES_PER_GROUP)

KERNEL (GROUP_SIZE)
settle_gains (SCENE_ARGUMENTS)
{
  const PxlScene scene = pxl_scene_at (&own.scene, memory);
  const int zone =
      (int) (get_group_id (0) * ZONES_PER_GROUP + get_local_id (0));

  /* On a GPU this item has no zone, and holds up none that has. */
  if (get_global_id (0) == GROUP_SIZE - 1)
    pxl_begin_frame (&own.scene, &scene);
  if (get_local_id (0) < ZONES_PER_GROUP &&
      zone < own.scene.zone_columns * own.scene.zone_rows)
    pxl_settle_gain (&own.scene, &scene, zone);
}

/* The first frame has no background to be judged by. */
KERNEL (GROUP_SIZE)
judge_zones (SCENE_ARGUMENTS)
{
  local uint sum;
  const PxlScene scene = pxl_scene_at (&own.scene, memory);
  uint n_changed = 0;

  if (get_local_id (0) == 0)
    pxl_settle_range_of_gains (&own.scene, &scene, OWN_ZONE);
  barrier (CLK_GLOBAL_MEM_FENCE);
  FOR_CELLS_OF_ZONE {
    PxlSceneState now = *scene.state;
    PxlZone zone = scene.zones[OWN_ZONE];
    PxlJudgement judgement;

    if (own.scene.frame == 0)
      break;
    judgement = pxl_judge_cell (&own.scene, &scene, &now, &zone, x, y);
    scene.votes[y * own.scene.columns + x] = judgement.vote;
    scene.kinds[y * own.scene.columns + x] = judgement.kind;
    if (judgement.is_shaded)
      atomic_inc (&scene.tallies[OWN_ZONE].n_shaded);
    if (judgement.is_solid)
      atomic_inc (&scene.tallies[OWN_ZONE].n_solid);
    n_changed += judgement.kind != PXL_CELL_BACKGROUND;
  }
  n_changed = group_sum (&sum, n_changed);
  if (get_local_id (0) == 0 && n_changed > 0)
    atomic_add (scene.n_changed, n_changed);
}

KERNEL (GROUP_SIZE)
count_votes (SCENE_ARGUMENTS)
{
  FIND_CELL;
  PxlSceneState now = *scene.state;

  if (y < own.scene.rows)
    scene.covers[cell] =
        pxl_get_fate (&own.scene, &scene, &now) == PXL_FRAME_BELIEVED
        ? pxl_count_votes (&own.scene, &scene, x, y)
        : 0;
}

/* It has a group for each chunk of the bitmap, and also an item for each cell. */
KERNEL (GROUP_SIZE)
outline_and_examine (SCENE_ARGUMENTS, global uint *restrict bitmap)
{
  local uint sum;
  FIND_CELL;
  uint count = 0;

  for (uint i = chunk_start (&params) + (uint) get_local_id (0);
       i < chunk_end (&params); i += GROUP_SIZE) {
    uint2 at = word_origin (&params, i);
    uint bits =
        pxl_outline_word (&own.scene, &scene, &params.region, at.x, at.y) &
        pxl_unmasked_bits (&params.region, mask, at.x, at.y);

    bitmap[i] = bits;
    count += popcount (bits);
  }
  count = group_sum (&sum, count);
  if (get_local_id (0) == 0 && chunk_start (&params) < params.n_words)
    state->counts[get_group_id (0)] = count;

  if (y < own.scene.rows && pxl_is_hidden (&scene, cell)) {
    PxlZone zone = scene.zones[pxl_zone_of (&own.scene, x, y)];

    pxl_examine_cell (&own.scene, &scene, &zone, x, y);
  }
}

KERNEL (GROUP_SIZE)
learn_cells (SCENE_ARGUMENTS)
{
  FIND_CELL;
  PxlSceneState now = *scene.state;
  PxlFrameFate fate = pxl_get_fate (&own.scene, &scene, &now);

  if (y >= own.scene.rows)
    return;
  if (fate == PXL_FRAME_STARTS_SCENE) {
    pxl_start_with_frame (&own.scene, &scene, &now, cell);
  } else if (fate == PXL_FRAME_BELIEVED) {
    PxlZone zone = scene.zones[pxl_zone_of (&own.scene, x, y)];

    pxl_learn_cell (&own.scene, &scene, &now, &zone, cell);
  }
}
