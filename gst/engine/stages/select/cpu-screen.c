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

static PxlQuiet
quiet_for_noise (PxlNoiseTest test)
{
  return (PxlQuiet){ test.compare == PXL_COMPARE_ABOVE ? -PXL_BEYOND_VALUES
                                                       : -test.least_threshold,
    test.compare == PXL_COMPARE_BELOW ? PXL_BEYOND_VALUES
                                      : test.least_threshold,
    test };
}

/* Of the two sides of a range, this takes the one that most pixels are likely to
 * be on. */
static PxlQuiet
quiet_for_range (PxlRange range)
{
  if (range.invert)
    return (PxlQuiet){ .low = range.low, .high = range.high };
  if (range.high < 0 || range.low == -PXL_BEYOND_VALUES)
    return (PxlQuiet){ .low = range.high + 1, .high = PXL_BEYOND_VALUES };
  return (PxlQuiet){ .low = -PXL_BEYOND_VALUES, .high = range.low - 1 };
}

gboolean
pxl_screen_start (PxlScreen *self, const PxlCpuRun *run, guint band)
{
  const PxlPlan *plan = run->parent.plan;
  const PxlRowBackground *background = run->fine->background;

  self->end_y = 0;
  self->quiet = plan->fine.has_noise
      ? quiet_for_noise (pxl_noise_test_for (plan))
      : quiet_for_range (
            pxl_range (plan->compare, run->threshold, plan->threshold_high));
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

    run->loops->fine->find_quiet (
        window, &envelope, self->quiet, reader->row.n_pixels, self->columns);
    self->end_y = envelope.end_y;
  }
  run->loops->fine->screen (window, self->columns, run->input.region.row_words,
      (guint16 *) reader->row.spare, words);
  for (guint w = 0; w < run->input.region.row_words;
       w = pxl_fine_next_border_word (&run->input, window->radius, y, w))
    words[w] |= pxl_fine_partial_windows (
        &run->input, window->radius, reader->row.left + w * PXL_WORD_PIXELS, y);
}
