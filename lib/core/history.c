#include "history.h"

#include <string.h>

#include "log.h"

static gboolean
is_same_picture (GBytes *a, GBytes *b)
{
  return a == b || (a && b && g_bytes_equal (a, b));
}

static gboolean
gives_same_values (
    const PxlSettings *a, const PxlSettings *b, const PxlShape *shape)
{
  PxlRegion one = pxl_settings_region (a, shape),
            other = pxl_settings_region (b, shape);

  return a->models_scene == b->models_scene &&
      a->models_colour == b->models_colour &&
      pxl_settings_get_cell_size (a) == pxl_settings_get_cell_size (b) &&
      a->channel == b->channel && a->smooth == b->smooth &&
      a->filter == b->filter && a->reference == b->reference &&
      (a->reference == PXL_REFERENCE_NONE || a->difference == b->difference) &&
      (a->reference != PXL_REFERENCE_FIXED ||
          is_same_picture (a->fixed_reference, b->fixed_reference)) &&
      memcmp (&one, &other, sizeof one) == 0 &&
      is_same_picture (a->mask, b->mask);
}

static GBytes *
keep_picture (GBytes *picture)
{
  return picture ? g_bytes_ref (picture) : NULL;
}

void
pxl_history_follow (
    PxlHistory *history, const PxlShape *shape, const PxlSettings *settings)
{
  gboolean learns = pxl_settings_have_history (settings);
  guint64 n_learnt = history->n_learnt;

  if (n_learnt > 0 &&
      !(learns && pxl_shape_equal (shape, &history->shape) &&
          gives_same_values (settings, &history->settings, shape))) {
    PXL_LOG ("the background is forgotten, since the values have changed");
    n_learnt = 0;
  }
  pxl_history_clear (history);
  if (!learns)
    return;
  *history = (PxlHistory){ n_learnt, *shape, *settings };
  history->settings.mask = keep_picture (settings->mask);
  history->settings.fixed_reference = keep_picture (settings->fixed_reference);
}

void
pxl_history_clear (PxlHistory *history)
{
  pxl_settings_clear (&history->settings);
  history->n_learnt = 0;
}
