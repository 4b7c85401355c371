/* This follows the exposure. The background is subtracted from each row, and
 * learns it, as a later stage reads it: see cpu/q8.h. */
#include "running-background.h"

#include <string.h>

#include "cpu/q8.h"

typedef struct
{
  /* For each row of the region, its backgrounds and then its deviations. Both
   * are laid out as a PxlQ8Row is. */
  PxlScratch history;
  PxlExposure exposure;
  PxlLearning learning;
} State;

static gint32 *
history_of (const State *self, const PxlCpuTask *task, const PxlQ8Row *row)
{
  return (gint32 *) self->history.data +
      2 * row->n_pixels * (row->y - task->input.region.top);
}

static void
take_probes (const State *self, const PxlCpuTask *task, PxlProbe *probes)
{
  const PxlRegion *region = &task->input.region;

  for (guint j = 0; j < PXL_PROBE_ROWS; j++) {
    const PxlQ8Row *row = pxl_q8_smooth_row (task, 0,
        pxl_probe_position (region->top, region->bottom, j, PXL_PROBE_ROWS));
    const gint32 *background = history_of (self, task, row),
                 *deviation = background + row->n_pixels;

    for (guint i = 0; i < PXL_PROBE_COLUMNS; i++, probes++) {
      guint x = pxl_probe_position (
                region->left, region->right, i, PXL_PROBE_COLUMNS),
            at = x - row->left;

      *probes = pxl_make_probe (
          &self->learning, row->values[at], background[at], deviation[at]);
      probes->weight *= pxl_is_unmasked (region, task->input.mask, x, row->y);
    }
  }
}

/* 0 if the exposure has not changed. */
static guint32
measure_gain (const State *self, const PxlCpuTask *task)
{
  PxlProbe probes[PXL_N_PROBES];
  guint32 n = 0, all = 0, brighter = 0, darker = 0, gain = 0;

  take_probes (self, task, probes);
  for (guint i = 0; i < PXL_N_PROBES; i++) {
    n += probes[i].weight > 0;
    all += probes[i].weight;
    brighter += probes[i].vote > 0 ? probes[i].weight : 0;
    darker += probes[i].vote < 0 ? probes[i].weight : 0;
  }
  if (!pxl_exposure_has_changed (n, all, brighter, darker))
    return 0;
  for (guint32 bit = PXL_FIRST_GAIN_BIT; bit > 0; bit /= 2) {
    guint32 weight = 0;

    for (guint i = 0; i < PXL_N_PROBES; i++)
      weight += pxl_weight_at_gain (probes[i], gain | bit);
    gain |= 2 * weight > all ? bit : 0;
  }
  return gain;
}

static void
subtract_row (
    const PxlCpuTask *task, gpointer state, PxlQ8Row *row, gboolean is_last)
{
  const State *self = state;
  gint32 *background = history_of (self, task, row),
         *deviation = background + row->n_pixels;
  gint32 *exposed = is_last ? background : row->spare;

  if (self->learning.is_first) {
    memcpy (background, row->values, row->n_pixels * sizeof *background);
    memset (deviation, 0, row->n_pixels * sizeof *deviation);
  }
  if (self->exposure.gain != PXL_UNIT_GAIN)
    task->loops->q8->expose (&self->learning, self->exposure.gain,
        row->n_pixels, row->values, background, exposed);
  else
    exposed = background;
  if (is_last)
    task->loops->q8->learn (&self->learning, row->n_pixels, row->values,
        background, deviation, row->spare);
  else
    for (gsize i = 0; i < row->n_pixels; i++)
      row->values[i] -= exposed[i];
  row->least_noise = row->spare;
}

static void
find_noise (const PxlCpuTask *task, gconstpointer state, const PxlQ8Row *row,
    PxlQ8Pixels *pixels)
{
  const State *self = state;

  for (gsize i = 0; i < pixels->n; i++)
    pixels->noise[i] = (guint32) pxl_running_noise (
        &self->learning, self->exposure, row->least_noise[pixels->indices[i]]);
}

static gboolean
read_history (
    const PxlBackgroundSource *source, PxlBackgroundNode *nodes, GError **error)
{
  const PxlRegion *region = &source->head.region;
  gsize n_pixels = (gsize) region->row_words * PXL_WORD_PIXELS;
  const gint32 *row = ((State *) source->state)->history.data;

  row += region->left % PXL_WORD_PIXELS;
  for (guint y = region->top; y < region->bottom; y++, row += 2 * n_pixels)
    for (gsize i = 0; i < region->right - region->left; i++)
      *nodes++ = pxl_running_node (&source->head, row[i], row[n_pixels + i]);
  return TRUE;
}

static gboolean
follow_exposure (PxlTask *base, gpointer state, GError **error)
{
  static const PxlRowBackground background = { .subtract = subtract_row,
    .find_noise = find_noise };
  PxlCpuTask *task = (PxlCpuTask *) base;
  State *self = state;

  if (!pxl_scratch_resize (&self->history,
          2 * sizeof (gint32) * PXL_WORD_PIXELS *
              pxl_plan_bitmap_words (base->plan),
          error))
    return FALSE;
  self->learning = pxl_learning_for (base->plan);
  self->exposure = pxl_next_exposure (&self->learning, self->exposure,
      self->learning.is_first ? 0 : measure_gain (self, task));
  task->q8->background = &background;
  task->q8->background_state = self;
  pxl_plan_offer_background (base->plan, NULL, read_history, self, NULL);
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->history);
}

const PxlStageCode pxl_running_background_cpu = { sizeof (State),
  follow_exposure, clear_state };
