#include "cpu-screen.h"

#include "noise.h"

PxlNoiseTest
pxl_noise_test_for (const PxlPlan *plan)
{
  const PxlQ8Plan *q8 = &plan->q8;

  return (PxlNoiseTest){ plan->compare, q8->noise_sigma,
    pxl_noise_threshold (q8->noise_sigma,
        MIN (plan->threshold, PXL_BEYOND_VALUES), (guint32) q8->noise_floor) };
}

static void
choose_sides_for_noise (PxlScreen *self, PxlNoiseTest test)
{
  self->below = (PxlScreenSide){ FALSE, test.least_threshold, test };
  self->above = (PxlScreenSide){ TRUE, test.least_threshold, test };
  if (test.compare == PXL_COMPARE_ABOVE)
    self->limits.lows = NULL;
  if (test.compare == PXL_COMPARE_BELOW)
    self->limits.highs = NULL;
}

/* A range has two ends, and this rules out what lies beyond the one that most
 * pixels are likely to be near. */
static void
choose_sides_for_range (PxlScreen *self, PxlRange range)
{
  self->below = (PxlScreenSide){ FALSE,
    .margin = range.invert ? -range.low : -range.high - 1 };
  self->above = (PxlScreenSide){ TRUE,
    .margin = range.invert ? range.high : range.low - 1 };
  if (range.invert)
    return;
  if (range.high < 0 || range.low == -PXL_BEYOND_VALUES)
    self->limits.highs = NULL;
  else
    self->limits.lows = NULL;
}

gboolean
pxl_screen_start (PxlScreen *self, const PxlCpuTask *task, guint band)
{
  const PxlPlan *plan = task->parent.plan;
  const PxlRowBackground *background = task->q8->background;

  self->end_y = 0;
  if (plan->q8.has_noise)
    choose_sides_for_noise (self, pxl_noise_test_for (plan));
  else
    choose_sides_for_range (
        self, pxl_range (plan->compare, task->threshold, plan->threshold_high));
  return !task->q8->readers[band].window.is_wide &&
      (!background || background->enclose) &&
      !(plan->q8.has_noise && plan->compare == PXL_COMPARE_INSIDE);
}

/* No background is one of zeros, in all rows. */
static PxlEnvelope
enclose (const PxlCpuTask *task, const gint32 *zeros, guint y)
{
  if (task->q8->background)
    return task->q8->background->enclose (task, task->q8->background_state, y);
  return (PxlEnvelope){ .surface = { .upper = zeros, .lower = zeros },
    .least_noise = zeros,
    .end_y = task->input.region.bottom };
}

void
pxl_screen_row (PxlScreen *self, const PxlCpuTask *task, guint band, guint y,
    guint32 *words)
{
  const PxlQ8Reader *reader = &task->q8->readers[band];
  const PxlWindow *window = pxl_q8_read_window (task, band, y);

  if (y >= self->end_y) {
    PxlEnvelope envelope = enclose (task, reader->zeros, y);

    if (self->limits.lows)
      task->loops->q8->find_limits (window, &envelope, self->below,
          reader->row.n_pixels, self->limits.lows);
    if (self->limits.highs)
      task->loops->q8->find_limits (window, &envelope, self->above,
          reader->row.n_pixels, self->limits.highs);
    self->end_y = envelope.end_y;
  }
  task->loops->q8->screen (window, self->limits, task->input.region.row_words,
      pxl_ahead_of_rows (&task->input, y + window->radius + 3, 1),
      (guint16 *) reader->row.spare, words);
  for (guint w = 0; w < task->input.region.row_words;
       w = pxl_next_border_word (&task->input, window->radius, y, w))
    words[w] |= pxl_partial_windows (&task->input, window->radius,
        reader->row.left + w * PXL_WORD_PIXELS, y);
}
