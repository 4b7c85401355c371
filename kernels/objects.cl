/* detect=objects: one kernel for each step that objects/scene.h lists. Most have
 * one item for each cell. */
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

KERNEL (GROUP_SIZE)
read_cells (SCENE_ARGUMENTS)
{
  FIND_CELL;
  int sums[3] = { 0, 0, 0 };

  if (y >= own.scene.rows)
    return;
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

/* Declares the scene and the item's zone, or returns if it has none. There are
 * few zones, so each group takes only a few, and all of a GPU's units share the
 * work. */
#define FIND_ZONE                                                    \
  const PxlScene scene = pxl_scene_at (&own.scene, memory);          \
  const int zone =                                                   \
      (int) (get_group_id (0) * ZONES_PER_GROUP + get_local_id (0)); \
  if (get_local_id (0) >= ZONES_PER_GROUP ||                         \
      zone >= own.scene.zone_columns * own.scene.zone_rows)          \
  return
#define ZONES_PER_GROUP min (GROUP_SIZE, PXL_ZONES_PER_GROUP)

KERNEL (GROUP_SIZE)
survey_zones (SCENE_ARGUMENTS)
{
  FIND_ZONE;

  pxl_survey_zone (&own.scene, &scene, zone);
}

KERNEL (GROUP_SIZE)
settle_gains (SCENE_ARGUMENTS)
{
  FIND_ZONE;

  pxl_settle_gain (&own.scene, &scene, zone);
}

KERNEL (GROUP_SIZE)
settle_ranges (SCENE_ARGUMENTS)
{
  FIND_ZONE;

  if (zone == 0)
    pxl_begin_frame (&own.scene, &scene);
  pxl_settle_range_of_gains (&own.scene, &scene, zone);
}

KERNEL (GROUP_SIZE)
judge_cells (SCENE_ARGUMENTS)
{
  local uint sum;
  FIND_CELL;
  uint n_changed = 0;

  if (y < own.scene.rows) {
    int index = pxl_zone_of (&own.scene, x, y);
    PxlSceneState now = *scene.state;
    PxlZone zone = scene.zones[index];
    PxlJudgement judgement =
        pxl_judge_cell (&own.scene, &scene, &now, &zone, x, y);

    scene.votes[cell] = judgement.vote;
    scene.kinds[cell] = judgement.kind;
    if (judgement.is_shaded)
      atomic_inc (&scene.tallies[index].n_shaded);
    if (judgement.is_solid)
      atomic_inc (&scene.tallies[index].n_solid);
    n_changed = judgement.kind != PXL_CELL_BACKGROUND;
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

KERNEL (GROUP_SIZE)
examine_cells (SCENE_ARGUMENTS)
{
  FIND_CELL;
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

/* One group for each chunk of the bitmap. */
KERNEL (GROUP_SIZE)
draw_outlines (SCENE_ARGUMENTS, global uint *restrict bitmap)
{
  local uint sum;
  const PxlScene scene = pxl_scene_at (&own.scene, memory);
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
  store_chunk_count (&sum, count, state->counts);
}
