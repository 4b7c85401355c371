/* The threads share each step out by rows of zones. */
#include "objects.h"

#include <string.h>

#include "cpu/bitmap.h"
#include "learn.h"
#include "outline.h"

typedef struct
{
  PxlScratch scene, bitmap, room;
  PxlObjectParams params;
} State;

typedef struct
{
  const PxlCpuTask *task;
  PxlSceneWork work;
  gint32 *room;
  PxlSceneStep *step;
  guint totals[PXL_MAX_THREADS];
} Run;

static gint32
first_row_of (const Run *run, guint band)
{
  const PxlSceneParams *params = &run->work.params;

  return MIN (
      (gint32) (params->zone_rows * band / run->task->n_bands) * PXL_ZONE_CELLS,
      params->rows);
}

static gint32 *
room_of (const Run *run, guint band)
{
  return run->room + band * pxl_scene_room (&run->work.params);
}

static void
take_step_in_band (gpointer data, guint band)
{
  const Run *run = data;

  for (gint32 y = first_row_of (run, band); y < first_row_of (run, band + 1);
       y++)
    run->step (&run->work, y, room_of (run, band));
}

static void
take_step (Run *run, PxlSceneStep *step)
{
  run->step = step;
  pxl_parallel_run (take_step_in_band, run, run->task->n_bands);
}

static void
judge_band (gpointer data, guint band)
{
  Run *run = data;
  guint total = 0;

  for (gint32 y = first_row_of (run, band); y < first_row_of (run, band + 1);
       y++)
    total +=
        run->task->loops->scene->judge (&run->work, y, room_of (run, band));
  run->totals[band] = total;
}

static void
start_row (const PxlSceneWork *work, gint32 y, gint32 *room)
{
  for (gint32 x = 0; x < work->params.columns; x++)
    pxl_start_with_frame (&work->params, &work->scene, work->scene.state,
        y * work->params.columns + x);
}

/* Marks the words that the objects in these two rows of cells can reach. */
static void
find_words_near_objects (
    const PxlSceneWork *work, PxlBetween rows, gboolean *is_near)
{
  const PxlRegion *region = &work->region;
  const guint8 *above = work->scene.covers +
      (gsize) rows.before * work->params.columns,
               *below = work->scene.covers +
      (gsize) rows.after * work->params.columns;
  guint size = (guint) work->params.cell_size;

  memset (is_near, 0, region->row_words * sizeof *is_near);
  for (guint x = 0; x < (guint) work->params.columns; x++) {
    guint left, right;

    if (G_LIKELY (MAX (above[x], below[x]) <= PXL_OBJECT_COVER))
      continue;
    left = region->left + (MAX (x, 1) - 1) * size;
    right = MIN (region->left + (x + 2) * size, region->right);
    for (guint word = left / PXL_WORD_PIXELS; word * PXL_WORD_PIXELS < right;
         word++)
      is_near[word - region->first_word] = TRUE;
  }
}

static void
outline_band (gpointer data, guint band)
{
  Run *run = data;
  const PxlSceneWork work = run->work;
  const PxlRegion *region = &work.region;
  guint32 *words = run->task->bitmap + pxl_cpu_task_band_word (run->task, band);
  gboolean *is_near = room_of (run, band);
  PxlBetween last = { -1, -1, 0 };
  guint total = 0;

  for (guint y = pxl_cpu_task_band_top (run->task, band);
       y < pxl_cpu_task_band_top (run->task, band + 1);
       y++, words += region->row_words) {
    PxlBetween rows =
        pxl_locate_pixel (&work.params, y - region->top, work.params.rows);

    if (rows.before != last.before || rows.after != last.after)
      find_words_near_objects (&work, last = rows, is_near);
    memset (words, 0, region->row_words * sizeof *words);
    PXL_FOR_EACH_WORD (i, (const guint32 *) is_near, 0, region->row_words) {
      guint x = (region->first_word + (guint) i) * PXL_WORD_PIXELS;

      words[i] = pxl_outline_word (&work.params, &work.scene, region, x, y) &
          pxl_unmasked_bits (region, work.mask, x, y);
      total += pxl_popcount (words[i]);
    }
  }
  run->totals[band] = total;
}

static void
follow_scene (Run *run)
{
  const PxlSceneLoops *loops = run->task->loops->scene;
  const PxlSceneParams *params = &run->work.params;
  const PxlScene *scene = &run->work.scene;
  PxlFrameFate fate;

  take_step (run, loops->read);
  loops->follow_light (&run->work);
  if (params->frame > 0) {
    pxl_parallel_run (judge_band, run, run->task->n_bands);
    for (guint band = 0; band < run->task->n_bands; band++)
      *scene->n_changed += run->totals[band];
  }
  fate = pxl_get_fate (params, scene, scene->state);
  if (fate == PXL_FRAME_BELIEVED) {
    take_step (run, loops->count_votes);
    take_step (run, loops->examine);
    take_step (run, loops->learn);
    return;
  }
  memset (scene->covers, 0, (gsize) params->columns * params->rows);
  if (fate == PXL_FRAME_STARTS_SCENE)
    take_step (run, start_row);
}

static gboolean
find_objects (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  const PxlPlan *plan = base->plan;
  State *self = state;
  const PxlSceneParams *params = &self->params.scene;
  Run run = { .task = task };

  pxl_object_params_update (&self->params, plan);
  if (!pxl_scratch_resize (&self->scene, pxl_scene_bytes (params), error) ||
      !pxl_scratch_resize (&self->bitmap,
          pxl_plan_bitmap_words (plan) * sizeof (guint32), error) ||
      !pxl_scratch_resize (&self->room,
          task->n_bands * pxl_scene_room (params) * sizeof (gint32), error))
    return FALSE;
  run.room = self->room.data;
  run.work = (PxlSceneWork){ *params, self->params.reader,
    pxl_scene_at (params, self->scene.data), plan->region, task->input.mask,
    { NULL } };
  for (guint c = 0; c < 3; c++)
    run.work.planes[c] =
        plan->frame->planes[run.work.reader.samples[c].plane].data;
  follow_scene (&run);

  pxl_cpu_task_set_bitmap (task, self->bitmap.data);
  pxl_parallel_run (outline_band, &run, task->n_bands);
  pxl_cpu_task_add_up_totals (task, run.totals);
  base->rule = &plan->objects.rule;
  task->input.view.rule = *base->rule;
  return TRUE;
}

static void
clear_state (gpointer state)
{
  State *self = state;

  pxl_scratch_clear (&self->scene);
  pxl_scratch_clear (&self->bitmap);
  pxl_scratch_clear (&self->room);
}

const PxlStageCode pxl_objects_cpu = { sizeof (State), find_objects,
  clear_state };
