/* Compiled once for each instruction set, with PXL_SCENE_LOOPS naming the table.
 *
 * Nearly all cells show their first mode in unchanged light. Those are judged and
 * learnt with vectors, and only the rest go through the general functions.
 *
 * Each function works on copies of the numbers, since the compiler must assume
 * that any store to the scene changes the originals. */
#include "cpu-loops.h"

#include <string.h>

#include "cpu/load-samples.h"
#include "judge.h"
#include "learn.h"

/* The samples that are read at a time. */
#define SPAN 1024u

/* The compiler cannot see that the scene's arrays do not overlap. */
#ifdef __clang__
#define INDEPENDENT _Pragma ("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma ("GCC ivdep")
#endif

static void
add_row (const PxlLayout *layout, const guint8 *from, gsize step_bytes, gsize n,
    gint32 *restrict sums)
{
  guint16 samples[SPAN];

  if (layout->is_q8) {
    for (gsize i = 0; i < n; i++)
      sums[i] += pxl_read_cell_sample (layout, from + i * step_bytes);
    return;
  }
  for (gsize start = 0; start < n; start += SPAN) {
    gsize count = MIN (n - start, SPAN);

    load_samples (
        layout, from + start * step_bytes, step_bytes, count, samples);
    for (gsize i = 0; i < count; i++)
      sums[start + i] += samples[i];
  }
}

/* Only a constant count lets the compiler vectorise these sums. */
#define ADD_RUNS(count)                      \
  case count:                                \
    for (gsize x = 0; x < n_cells; x++) {    \
      sums[x] = 0;                           \
      for (gsize i = 0; i < (count); i++)    \
        sums[x] += columns[x * (count) + i]; \
    }                                        \
    return

/* pxl_add_up_cell() for a row of cells. It first adds the rows of samples up into
 * @columns. */
static void
add_up_cells (const PxlSceneWork *work, gint32 c, gint32 y,
    gint32 *restrict columns, gint32 *restrict sums)
{
  const PxlYuvSamples samples = work->reader.samples[c];
  const PxlRegion *region = &work->region;
  guint size = (guint) work->params.cell_size,
        left = region->left + samples.x_phase;
  gsize n_cells = (gsize) work->params.columns,
        across = pxl_samples_across (&work->params, samples.x_shift);
  gsize first = left >> samples.x_shift,
        n = ((region->right - 1 + samples.x_phase) >> samples.x_shift) + 1 -
      first;

  memset (columns, 0, n * sizeof *columns);
  for (guint j = 0; j < pxl_samples_across (&work->params, samples.y_shift);
       j++)
    add_row (&work->reader.layout,
        work->planes[c] +
            pxl_yuv_offset_bytes (&samples, region->left,
                MIN (region->top + y * size + (j << samples.y_shift),
                    region->bottom - 1)),
        samples.step_bytes, n, columns);
  for (gsize i = n; i < n + across; i++)
    columns[i] = columns[n - 1];
  switch (across << samples.x_shift == size ? across : 0) {
    ADD_RUNS (1);
    ADD_RUNS (2);
    ADD_RUNS (4);
    default:
      break;
  }
  for (gsize x = 0; x < n_cells; x++) {
    const gint32 *from =
        columns + ((left + x * size) >> samples.x_shift) - first;

    sums[x] = 0;
    for (gsize i = 0; i < across; i++)
      sums[x] += from[i];
  }
}

static void
read_row (const PxlSceneWork *shared, gint32 y, gint32 *room)
{
  const PxlSceneWork work = *shared;
  gsize n = (gsize) work.params.columns;
  gint32 first = y * work.params.columns;
  gboolean needs_more =
      work.params.frame == 0 || work.params.is_deep_grey || work.mask;
  gint32 *sums[3] = { room, room + n, room + 2 * n };

  for (gint32 c = 0; c < 3; c++) {
    if (c < pxl_cell_components (&work.reader))
      add_up_cells (shared, c, y, room + 3 * n, sums[c]);
    else
      sums[c] = room;
  }
  INDEPENDENT
  for (gint32 x = 0; x < work.params.columns; x++)
    pxl_save_colour (&work.scene, work.scene.colours + first + x,
        pxl_colour_of_cell (&work.reader, sums[0][x], sums[1][x], sums[2][x]));
  for (gint32 x = 0; needs_more && x < work.params.columns; x++)
    pxl_store_colour (&work.params, &work.scene, &work.region, work.mask, x, y,
        pxl_get_colour (&work.scene, first + x));
  if (work.params.frame > 0 && y % 2 == 0)
    for (gint32 x = 0; x < work.params.columns; x += 2)
      pxl_probe_light (&work.params, &work.scene, x, y);
}

static void
follow_light (const PxlSceneWork *shared)
{
  const PxlSceneWork work = *shared;
  gint32 n_zones = work.params.zone_columns * work.params.zone_rows;

  for (gint32 zone = 0; zone < n_zones; zone++)
    pxl_survey_zone (&work.params, &work.scene, zone);
  pxl_begin_frame (&work.params, &work.scene);
  for (gint32 zone = 0; zone < n_zones; zone++)
    pxl_settle_gain (&work.params, &work.scene, zone);
  for (gint32 zone = 0; zone < n_zones; zone++)
    pxl_settle_range_of_gains (&work.params, &work.scene, zone);
}

static gboolean
light_is_steady (const PxlZone *zone)
{
  return zone->least_gain == zone->most_gain;
}

static guint32
judge_row (const PxlSceneWork *shared, gint32 y, gint32 *restrict fits)
{
  const PxlSceneWork work = *shared;
  const PxlScene *scene = &work.scene;
  const PxlSceneState state = *scene->state;
  gint32 n = work.params.columns, first = y * n;
  guint32 n_changed = 0;

  for (gint32 x = 0; x < n; x++) {
    PxlMode mode = pxl_get_mode (scene, 0, first + x);

    fits[x] = (gint32) pxl_fits (&work.params, pxl_tolerance_of (&state, &mode),
        mode.colour, pxl_get_colour (scene, first + x), PXL_DOUBTFUL_MISFIT);
  }
  memset (scene->votes + first, 0, (guint) n);
  memset (scene->kinds + first, PXL_CELL_BACKGROUND, (guint) n);
  for (gint32 x = 0, index = pxl_zone_of (&work.params, 0, y); x < n; index++) {
    const PxlZone *zone = &scene->zones[index];
    gint32 is_steady = light_is_steady (zone);

    for (gint32 end = MIN (x + PXL_ZONE_CELLS, n); x < end; x++) {
      PxlJudgement judgement;

      if (G_LIKELY (fits[x] & is_steady))
        continue;
      judgement = pxl_judge_cell (&work.params, scene, &state, zone, x, y);
      scene->votes[first + x] = judgement.vote;
      scene->kinds[first + x] = judgement.kind;
      scene->tallies[index].n_shaded += judgement.is_shaded;
      scene->tallies[index].n_solid += judgement.is_solid;
      n_changed += judgement.kind != PXL_CELL_BACKGROUND;
    }
  }
  return n_changed;
}

/* pxl_count_votes() for a row of cells: down the columns first, and then along
 * the row. */
static void
count_votes_in_row (const PxlSceneWork *work, gint32 y, gint32 *room)
{
  gssize n = work->params.columns;
  guint8 *restrict covers = work->scene.covers + y * n;
  gint32 *restrict sums = room + PXL_COVER_REACH;
  const guint8 *rows[2 * PXL_COVER_REACH + 1];

  for (gint32 i = 0; i <= 2 * PXL_COVER_REACH; i++)
    rows[i] = work->scene.votes +
        pxl_clamp (y + i - PXL_COVER_REACH, 0, work->params.rows - 1) * n;
  for (gssize x = 0; x < n; x++)
    sums[x] = pxl_weigh_votes (
        rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x]);
  sums[-2] = sums[-1] = sums[0];
  sums[n + 1] = sums[n] = sums[n - 1];
  for (gssize x = 0; x < n; x++)
    covers[x] = (guint8) (pxl_weigh_votes (sums[x - 2], sums[x - 1], sums[x],
                              sums[x + 1], sums[x + 2]) >>
        8);
}

static void
examine_row (const PxlSceneWork *shared, gint32 y, gint32 *room)
{
  const PxlSceneWork work = *shared;

  for (gint32 x = 0; x < work.params.columns; x++)
    if (pxl_is_hidden (&work.scene, y * work.params.columns + x))
      pxl_examine_cell (&work.params, &work.scene,
          &work.scene.zones[pxl_zone_of (&work.params, x, y)], x, y);
}

/* With @when all ones this gives @a, and with 0 @b. */
PXL_INLINE gint32
pick (gint32 when, gint32 a, gint32 b)
{
  return b ^ ((a ^ b) & when);
}

/* Teaches the first mode of those cells that need no more than that. @shifts has
 * each cell's pace for its colour, or 0 where the light has changed. It is left
 * at 0 for all cells that are not done. */
PXL_INLINE void
learn_calm_cells (const PxlSceneWork *work, const PxlSceneState *state,
    gint32 first, gint32 spread_shift, gint32 *restrict shifts)
{
  const PxlScene *scene = &work->scene;

  INDEPENDENT
  for (gint32 x = 0; x < work->params.columns; x++) {
    PxlCellColour colour = pxl_get_colour (scene, first + x);
    PxlMode old = pxl_get_mode (scene, 0, first + x);
    PxlMode new =
        pxl_teach_mode (old, colour, (PxlPace){ shifts[x], spread_shift });
    gint32 is_calm = -(gint32) ((shifts[x] > 0) &
        ((scene->kinds[first + x] | scene->n_hidden[first + x]) == 0) &
        pxl_is_of_mode (
            &work->params, state, old, colour, scene->covers[first + x]) &
        !pxl_is_due_to_fade (new));

    pxl_set_mode (scene, 0, first + x,
        (PxlMode){ { pick (is_calm, new.colour.y, old.colour.y),
                       pick (is_calm, new.colour.u, old.colour.u),
                       pick (is_calm, new.colour.v, old.colour.v) },
            pick (is_calm, new.brightness_spread, old.brightness_spread),
            pick (is_calm, new.colour_spread, old.colour_spread),
            pick (is_calm, new.weight, old.weight) });
    shifts[x] = is_calm;
  }
}

static void
learn_row (const PxlSceneWork *shared, gint32 y, gint32 *room)
{
  const PxlSceneWork work = *shared;
  const PxlSceneState state = *work.scene.state;
  const PxlZone *zones = work.scene.zones + pxl_zone_of (&work.params, 0, y);
  gint32 first = y * work.params.columns;

  for (gint32 i = 0; i < work.params.zone_columns; i++) {
    gint32 shift = light_is_steady (&zones[i])
        ? pxl_pace_of_first_mode (&state, &zones[i]).colour_shift
        : 0;

    for (gint32 k = 0; k < PXL_ZONE_CELLS; k++)
      room[i * PXL_ZONE_CELLS + k] = shift;
  }
  learn_calm_cells (&work, &state, first,
      pxl_pace_of_first_mode (&state, zones).spread_shift, room);
  for (gint32 x = 0; x < work.params.columns; x++)
    if (G_UNLIKELY (!room[x]))
      pxl_learn_cell (&work.params, &work.scene, &state,
          &zones[x / PXL_ZONE_CELLS], first + x);
}

const PxlSceneLoops PXL_SCENE_LOOPS = { read_row, count_votes_in_row,
  examine_row, learn_row, judge_row, follow_light };
