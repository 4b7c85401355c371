/* How real numbers become the engine's Q8 values. Those have 24 bits, so the
 * scale is chosen for each image: fine enough for what is faint in it, and wide
 * enough for its background. Pixels that are brighter still keep only their
 * order. That costs no accuracy, since what they select is then measured on the
 * real numbers. */
#pragma once

#include <math.h>
#include <string.h>

#include "core/settings.h"
#include "survey.h"

/* The largest Q8 value, and the room below it for the pixels beyond the
 * range. */
#define PXL_MAX_Q8 (G_MAXUINT16 * PXL_Q8_SCALE)
#define PXL_Q8_TAIL (1 << 19)

/* The Q8 value @bias stands for @offset, and each step from there for @unit.
 * That holds for @n_steps either way. */
typedef struct
{
  gdouble offset, unit, n_steps;
  gint32 bias;
  /* The least noise that a pixel is taken to have, unless the user says. */
  gdouble noise_floor;
  /* The image was all zeros, and so fits any unit. */
  gboolean is_blank;
  /* The least range that its background needs. */
  gdouble least_range;
} PxlRealScale;

/* @settings are in the image's units. With @has_whole_numbers its values are
 * known to be counts. */
PxlRealScale pxl_real_scale_choose (const PxlRealPlane *plane,
    const PxlSettings *settings, gboolean has_whole_numbers);

/* Whether a running background that was learnt in the @held scale serves an
 * image for which @wanted was chosen. */
gboolean pxl_real_scale_serves (
    const PxlRealScale *held, const PxlRealScale *wanted);

/* It never falls where @value rises. Beyond the range each doubling adds 4096,
 * which the bits of a double give as they are. */
static inline gint32
pxl_real_scale_to_q8 (const PxlRealScale *scale, gdouble value)
{
  gdouble steps = (value - scale->offset) * (1 / scale->unit),
          size = fabs (steps);

  if (G_UNLIKELY (size > scale->n_steps)) {
    guint64 bits, end;

    memcpy (&bits, &size, sizeof bits);
    memcpy (&end, &scale->n_steps, sizeof end);
    steps = copysign (
        scale->n_steps + (gdouble) MIN ((bits - end) >> 40, PXL_Q8_TAIL - 2),
        steps);
  }
  return scale->bias + (gint32) (steps + copysign (0.5, steps));
}

/* What the engine takes @q8 for. Beyond the range that is less than the pixel
 * was. */
static inline gdouble
pxl_real_scale_from_q8 (const PxlRealScale *scale, gdouble q8)
{
  return scale->offset + (q8 - scale->bias) * scale->unit;
}
