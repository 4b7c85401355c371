#include "stretch.h"

#include <math.h>

/* As shares of the format's range: a frame is faint if it stays below the
 * first, as 14 bits do in 16, or if its values span less than the second. */
#define DARK 0.25
#define NARROW 0.125
/* Stretching ends only once a frame is this many times beyond those. */
#define HYSTERESIS 1.5
/* An ordinary stream must be faint for this many frames to be stretched. */
#define PATIENCE 30
/* The limits stand still while they are within this share of their span from
 * where they should be, and otherwise go this share of the way in a frame. */
#define SLACK 0.1
#define PACE 0.125

/* The code values that a display shows as black and as white. */
static void
get_range (const PxlFrame *frame, gdouble *black, gdouble *white)
{
  gboolean is_yuv = pxl_yuv_is_set (&frame->yuv);

  *black = is_yuv ? frame->yuv.black : 0;
  *white = is_yuv ? frame->yuv.white : frame->shape.format.layout.max;
}

/* An ordinary frame ends the stretch at once, since it would be burnt out. Each
 * time that happens the next start takes twice as long, so that a blinking
 * light does not switch the stretch on and off for ever. */
static void
decide (PxlStretch *self, const PxlFrame *frame, const PxlExposure *exposure)
{
  gdouble black, white, range;

  get_range (frame, &black, &white);
  range = (white - black) * (self->is_needed ? HYSTERESIS : 1);
  if (exposure->high - black < DARK * range ||
      exposure->high - exposure->low < NARROW * range) {
    self->is_needed = self->is_needed || ++self->n_faint > self->patience;
    return;
  }
  if (self->is_needed || self->patience == 0)
    self->patience = CLAMP (2 * self->patience, PATIENCE, G_MAXUINT16);
  self->is_needed = FALSE;
  self->n_faint = 0;
}

static gdouble
approach (gdouble limit, gdouble aim, gdouble slack)
{
  return fabs (aim - limit) > slack ? limit + PACE * (aim - limit) : limit;
}

/* A picture that the old limits would show all black or all white is a new
 * scene, and gets its own at once. */
static void
move_limits (PxlStretch *self, const PxlExposure *exposure, gboolean is_new)
{
  gdouble slack = SLACK * (self->white - self->black);

  if (is_new || exposure->median < self->black - slack ||
      exposure->median > self->white + slack) {
    self->black = exposure->black;
    self->white = exposure->white;
  } else {
    self->black = approach (self->black, exposure->black, slack);
    self->white = approach (self->white, exposure->white, slack);
  }
}

static gboolean
is_on (const PxlStretch *self, PxlStretchMode mode)
{
  return self->white > self->black &&
      (mode == PXL_STRETCH_ALWAYS || self->is_needed);
}

gboolean
pxl_stretch_follow (PxlStretch *self, PxlStretchMode mode,
    const PxlFrame *frame, const PxlExposure *exposure)
{
  gboolean was_stretched = is_on (self, mode);

  /* A blank frame says nothing about the stream. */
  if (exposure->high <= exposure->low)
    return was_stretched;
  decide (self, frame, exposure);
  move_limits (self, exposure, !was_stretched);
  return is_on (self, mode);
}

/* For each code value, its stretched sample as that is stored. */
static guint16 *
make_table (const PxlStretch *self, const PxlFrame *frame, gint cast)
{
  const PxlLayout *layout = &frame->shape.format.layout;
  guint16 *table = g_new (guint16, layout->max + 1);
  gdouble black, white, gain;

  get_range (frame, &black, &white);
  gain = (white - black) / (self->white - self->black);
  for (guint value = 0; value <= layout->max; value++) {
    gdouble shown = black + (value - self->black - cast) * gain;

    table[value] = (guint16) ((guint) (CLAMP (shown, black, white) + 0.5)
        << layout->shift);
  }
  return table;
}

static void
stretch_row (guint8 *at, guint width, PxlLayout layout, const guint16 *table)
{
  const guint low = layout.big_endian, high = !layout.big_endian;

  if (layout.sample_bytes == 1) {
    for (guint x = 0; x < width; x++, at += layout.step_bytes)
      *at = (guint8) table[*at];
    return;
  }
  for (guint x = 0; x < width; x++, at += layout.step_bytes) {
    guint stored =
        table[(guint) (at[low] | at[high] << 8) >> layout.shift & layout.max];

    at[low] = (guint8) stored;
    at[high] = (guint8) (stored >> 8);
  }
}

void
pxl_stretch_apply (
    const PxlStretch *self, const PxlFrame *frame, const PxlExposure *exposure)
{
  const PxlFormat *format = &frame->shape.format;
  guint n_components = format->has_rgb ? 3 : 1;
  guint16 *tables[3];

  for (guint c = 0; c < n_components; c++)
    tables[c] = make_table (self, frame, exposure->cast[c]);
  for (guint y = 0; y < frame->shape.height; y++)
    for (guint c = 0; c < n_components; c++) {
      const PxlPlane *plane = &frame->planes[format->plane[c]];

      stretch_row ((guint8 *) plane->data + y * plane->stride_bytes +
              format->offset_bytes[c],
          frame->shape.width, format->layout, tables[c]);
    }
  for (guint c = 0; c < n_components; c++)
    g_free (tables[c]);
}
