#include "field.h"

static PxlBlend *
make_blends (const PxlMeshAxis *axis)
{
  PxlBlend *blends = g_new (PxlBlend, axis->n_pixels);

  for (guint i = 0; i < axis->n_pixels; i++)
    blends[i] = pxl_blend_at (axis, i);
  return blends;
}

PxlField
pxl_field_make (PxlMeasurer *measurer, const PxlHeldFrame *frame)
{
  const PxlMesh *mesh = &frame->background->head.mesh;

  return (PxlField){ measurer, frame,
    .spots = g_array_new (FALSE, FALSE, sizeof (PxlSpot)),
    .across = make_blends (&mesh->x), .down = make_blends (&mesh->y) };
}

void
pxl_field_clear (PxlField *field)
{
  g_clear_pointer (&field->spots, g_array_unref);
  g_free (field->across);
  g_free (field->down);
}

/* As pxl_background_at(), without its divisions. */
PXL_INLINE PxlBackgroundNode
background_at (const PxlField *field, gdouble x, gdouble y)
{
  const PxlBackgroundMap *map = field->frame->background;
  const PxlBackgroundHead *head = &map->head;

  return pxl_background_between (map,
      field->across[pxl_clamp ((gint32) (x + 0.5) - (gint32) head->region.left,
          0, (gint32) head->mesh.x.n_pixels - 1)],
      field->down[pxl_clamp ((gint32) (y + 0.5) - (gint32) head->region.top, 0,
          (gint32) head->mesh.y.n_pixels - 1)]);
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

GArray *
pxl_field_pick (
    const PxlField *field, gboolean (*test) (const PxlSpot *spot), guint step)
{
  GArray *picked = g_array_new (FALSE, FALSE, sizeof (guint));
  guint n = 0;

  g_array_set_size (picked, field->spots->len / step + 1);
  for (guint i = 0; i < field->spots->len; i += step) {
    const PxlSpot *spot = pxl_field_spot (field, i);

    g_array_index (picked, guint, n) = i;
    n += !spot->is_dropped && (!test || test (spot));
  }
  return g_array_set_size (picked, n);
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
