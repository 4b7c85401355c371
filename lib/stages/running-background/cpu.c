/* This follows the exposure. The background is subtracted from each row, and
 * learns it, as a later stage reads it: see cpu/fine.h. */
#include "running-background.h"

#include <string.h>

#include "cpu/fine.h"

typedef struct
{
  /* For each row of the region, its backgrounds and then its deviations. Both
   * are laid out as a PxlFineRow is. */
  PxlScratch history;
  PxlExposure exposure;
  PxlLearning learning;
} State;

static gint32 *
history_of (const State *self, const PxlCpuRun *run, const PxlFineRow *row)
{
  return (gint32 *) self->history.data +
      2 * row->n_pixels * (row->y - run->input.region.top);
}

static void
take_probes (const State *self, const PxlCpuRun *run, PxlProbe *probes)
{
  const PxlRegion *region = &run->input.region;

  for (guint j = 0; j < PXL_PROBE_ROWS; j++) {
    const PxlFineRow *row = pxl_fine_smooth_row (run, 0,
        pxl_probe_position (region->top, region->bottom, j, PXL_PROBE_ROWS));
    const gint32 *background = history_of (self, run, row),
                 *deviation = background + row->n_pixels;

    for (guint i = 0; i < PXL_PROBE_COLUMNS; i++, probes++) {
      guint x = pxl_probe_position (
                region->left, region->right, i, PXL_PROBE_COLUMNS),
            at = x - row->left;

      *probes = pxl_make_probe (
          &self->learning, row->values[at], background[at], deviation[at]);
      probes->weight *= pxl_is_open (region, run->input.mask, x, row->y);
    }
  }
}

/* 0 if the exposure has not changed. */
static guint32
measure_gain (const State *self, const PxlCpuRun *run)
{
  PxlProbe probes[PXL_N_PROBES];
  guint32 n = 0, all = 0, brighter = 0, darker = 0, gain = 0;

  take_probes (self, run, probes);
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
    const PxlCpuRun *run, gpointer state, PxlFineRow *row, gboolean is_last)
{
  const State *self = state;
  gint32 *background = history_of (self, run, row),
         *deviation = background + row->n_pixels;
  gint32 *exposed = is_last ? background : row->spare;

  if (self->learning.is_first) {
    memcpy (background, row->values, row->n_pixels * sizeof *background);
    memset (deviation, 0, row->n_pixels * sizeof *deviation);
  }
  if (self->exposure.gain != PXL_UNIT_GAIN)
    run->loops->fine->expose (&self->learning, self->exposure.gain,
        row->n_pixels, row->values, background, exposed);
  else
    exposed = background;
  if (is_last)
    run->loops->fine->learn (&self->learning, row->n_pixels, row->values,
        background, deviation, row->spare);
  else
    for (gsize i = 0; i < row->n_pixels; i++)
      row->values[i] -= exposed[i];
  row->least_noise = row->spare;
}

static void
find_noise (const PxlCpuRun *run, gconstpointer state, const PxlFineRow *row,
    PxlFinePixels *pixels)
{
  const State *self = state;

  for (gsize i = 0; i < pixels->n; i++)
    pixels->noise[i] = (guint32) pxl_running_noise (
        &self->learning, self->exposure, row->least_noise[pixels->indices[i]]);
}

static gboolean
follow_exposure (PxlRun *base, gpointer state, GError **error)
{
  static const PxlRowBackground background = { .subtract = subtract_row,
    .find_noise = find_noise };
  PxlCpuRun *run = (PxlCpuRun *) base;
  State *self = state;

  if (!pxl_scratch_resize (&self->history,
          2 * sizeof (gint32) * PXL_WORD_PIXELS *
              pxl_plan_bitmap_words (base->plan),
          error))
    return FALSE;
  self->learning = pxl_learning_for (base->plan);
  self->exposure = pxl_next_exposure (&self->learning, self->exposure,
      self->learning.is_first ? 0 : measure_gain (self, run));
  run->fine->background = &background;
  run->fine->background_state = self;
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->history);
}

const PxlStageCode pxl_running_background_cpu = { sizeof (State),
  follow_exposure, clear_state };
