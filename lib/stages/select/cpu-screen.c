#include "cpu-screen.h"

#include "noise.h"

PxlNoiseTest
pxl_noise_test_for (const PxlPlan *plan)
{
  const PxlFinePlan *fine = &plan->fine;

  return (PxlNoiseTest){ plan->compare, fine->noise_sigma,
    pxl_noise_threshold (fine->noise_sigma,
        MIN (plan->threshold, PXL_BEYOND_VALUES),
        (guint32) fine->noise_floor) };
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
pxl_screen_start (PxlScreen *self, const PxlCpuRun *run, guint band)
{
  const PxlPlan *plan = run->parent.plan;
  const PxlRowBackground *background = run->fine->background;

  self->end_y = 0;
  if (plan->fine.has_noise)
    choose_sides_for_noise (self, pxl_noise_test_for (plan));
  else
    choose_sides_for_range (
        self, pxl_range (plan->compare, run->threshold, plan->threshold_high));
  return !run->fine->readers[band].window.is_wide &&
      (!background || background->enclose) &&
      !(plan->fine.has_noise && plan->compare == PXL_COMPARE_INSIDE);
}

/* No background is one of zeros, in all rows. */
static PxlEnvelope
enclose (const PxlCpuRun *run, const gint32 *zeros, guint y)
{
  if (run->fine->background)
    return run->fine->background->enclose (run, run->fine->background_state, y);
  return (PxlEnvelope){ .surface = { .upper = zeros, .lower = zeros },
    .least_noise = zeros,
    .end_y = run->input.region.bottom };
}

void
pxl_screen_row (
    PxlScreen *self, const PxlCpuRun *run, guint band, guint y, guint32 *words)
{
  const PxlFineReader *reader = &run->fine->readers[band];
  const PxlWindow *window = pxl_fine_read_window (run, band, y);

  if (y >= self->end_y) {
    PxlEnvelope envelope = enclose (run, reader->zeros, y);

    if (self->limits.lows)
      run->loops->fine->find_limits (window, &envelope, self->below,
          reader->row.n_pixels, self->limits.lows);
    if (self->limits.highs)
      run->loops->fine->find_limits (window, &envelope, self->above,
          reader->row.n_pixels, self->limits.highs);
    self->end_y = envelope.end_y;
  }
  run->loops->fine->screen (window, self->limits, run->input.region.row_words,
      pxl_ahead_of_rows (&run->input, y + window->radius + 3, 1),
      (guint16 *) reader->row.spare, words);
  for (guint w = 0; w < run->input.region.row_words;
       w = pxl_next_border_word (&run->input, window->radius, y, w))
    words[w] |= pxl_partial_windows (
        &run->input, window->radius, reader->row.left + w * PXL_WORD_PIXELS, y);
}
