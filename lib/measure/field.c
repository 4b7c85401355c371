#include "field.h"

static PxlBackgroundNode
background_at (const PxlField *field, gdouble x, gdouble y)
{
  return pxl_background_at (
      field->frame->background, (gint32) (x + 0.5), (gint32) (y + 0.5));
}

/* Deep within a mask there is no background. */
gdouble
pxl_field_level_at (const PxlField *field, gdouble x, gdouble y)
{
  gint32 level = background_at (field, x, y).level;

  return level == PXL_NO_SAMPLE ? NAN : level / (gdouble) PXL_Q8_SCALE;
}

gdouble
pxl_field_noise_at (const PxlField *field, gdouble x, gdouble y)
{
  gint32 noise = background_at (field, x, y).noise;

  return MAX (noise, 1) /
      (PXL_Q8_SCALE * field->frame->background->head.noise_left);
}

gdouble
pxl_field_significance (const PxlField *field, const PxlGaussian *spot)
{
  return fabs (spot->flux) /
      (pxl_field_noise_at (field, spot->x, spot->y) *
          sqrt (4 * G_PI * (spot->sigma * spot->sigma + 1.0 / 12)));
}

PxlBoxGrid *
pxl_field_make_grid (const PxlField *field)
{
  PxlBox *boxes = g_new (PxlBox, field->spots->len);

  for (guint i = 0; i < field->spots->len; i++) {
    const PxlSpot *spot = pxl_field_spot (field, i);
    const PxlGaussian *value = &spot->fit.value;

    boxes[i] = pxl_box_about (value->x, value->y,
        spot->is_dropped ? 0 : PXL_REACH_SIGMAS * value->sigma);
  }
  return pxl_box_grid_new (
      boxes, field->spots->len, field->frame->width, field->frame->height);
}
