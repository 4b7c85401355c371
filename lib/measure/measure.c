#include "measure.h"

#include "core/error.h"
#include "crowd.h"
#include "fit.h"
#include "spots/choices.h"

/* A wider blob is no spot, and gets no fit. */
#define MOST_FIRST_SIGMA (1.5 * PXL_MAX_SPOT_SIZE / PXL_FWHM_PER_SIGMA)
/* Spots that are closer than so many times the sum of their sigmas are
 * blended. */
#define BLENDED_SIGMAS 2

static PxlMeasurement *
measurement_of (const PxlSpotTable *table, guint row)
{
  return &g_array_index (table->measurements, PxlMeasurement, row);
}

static void
add_empty_measurements (PxlSpotTable *table)
{
  guint n = table->measurements->len;

  if (n < table->rows->len)
    g_array_set_size (table->measurements, table->rows->len);
  for (; n < table->rows->len; n++)
    *measurement_of (table, n) = PXL_NO_MEASUREMENT;
}

/* How far the blob's peak lies from the background, in code values. */
static gdouble
find_height (const PxlField *field, const PxlResult *list, const PxlBlob *blob)
{
  const PxlHeldFrame *frame = field->frame;
  gdouble peak = list->real
      ? blob->real_peak
      : blob->peak / (gdouble) pxl_criterion_scale (&list->criterion);

  if (list->criterion.values >= PXL_VALUES_RESIDUAL)
    return peak / frame->unit;
  return (peak - frame->origin) / frame->unit -
      pxl_field_level_at (field, blob->x, blob->y);
}

/* The threshold has cut a blob's wings off, and a filter has widened it. So
 * where the spots' size is known, only a much wider blob starts with its
 * own. */
static gdouble
guess_sigma (const PxlResult *list, const PxlBlob *blob)
{
  gdouble own = blob->size / G_SQRT2,
          usual = list->spots.size / PXL_FWHM_PER_SIGMA;

  if (usual == 0)
    return MAX (own, 1);
  return own > 2 * usual ? own : usual;
}

static PxlSpot
make_spot (const PxlField *field, const PxlSpotTable *table, guint row)
{
  const PxlBlob *blob = pxl_spot_table_blob (table, row);
  gdouble sigma = guess_sigma (table->labelled, blob),
          height = find_height (field, table->labelled, blob);
  gdouble radius = blob->flags & PXL_BLOB_SATURATED
      ? MAX (blob->box_width, blob->box_height) / 2.0 + 1
      : 0;

  return (PxlSpot){
    .fit.value = { blob->x, blob->y, height * 2 * G_PI * (sigma * sigma + 0.5),
        sigma },
    .row = row,
    .least_radius = MIN (radius, 8 * sigma),
    .first_sigma = sigma,
    .is_stale = TRUE,
    .is_dropped = sigma > MOST_FIRST_SIGMA || !isnormal (height),
  };
}

/* Flags the saturated blobs, and with a @radius measures their apertures. */
static gboolean
look_at_pixels (
    const PxlField *field, PxlSpotTable *table, gdouble radius, GError **error)
{
  const PxlHeldFrame *frame = field->frame;
  const PxlMesh *mesh = &frame->background->head.mesh;
  g_autofree PxlApertureTask *tasks =
      g_new0 (PxlApertureTask, table->rows->len);
  PxlMeasureParams params = field->params;

  params.n_tasks = table->rows->len;
  params.radius = radius;
  for (guint i = 0; i < params.n_tasks; i++) {
    const PxlBlob *blob = pxl_spot_table_blob (table, i);

    tasks[i] = (PxlApertureTask){ blob->x, blob->y, blob->box_x, blob->box_y,
      blob->box_width, blob->box_height, .flags = 0 };
  }
  if (!pxl_measurer_add_up (field->measurer, frame, &params, tasks, error))
    return FALSE;
  for (guint i = 0; i < params.n_tasks; i++) {
    PxlBlob *blob = pxl_spot_table_blob (table, i);
    PxlMeasurement *measured = measurement_of (table, i);
    gdouble area = tasks[i].area, noise, variance;

    blob->flags |= tasks[i].flags;
    if (radius == 0)
      continue;
    /* The background is a mean over about two tiles, and its error is in every
     * pixel alike. */
    noise = pxl_field_noise_at (field, blob->x, blob->y);
    variance = noise * noise * area * (1 + area / (8.0 * mesh->tile_cells));
    measured->aperture_flux =
        (find_height (field, table->labelled, blob) < 0 ? -1 : 1) *
        tasks[i].flux * frame->unit;
    measured->aperture_flux_error =
        sqrt (MAX (
            variance + field->inverse_gain * tasks[i].flux, variance / 16)) *
        frame->unit;
    if (isnan (measured->background))
      measured->background = frame->origin +
          pxl_field_level_at (field, blob->x, blob->y) * frame->unit;
  }
  return TRUE;
}

/* A fit that has left its blob describes something else. */
static gboolean
is_credible (const PxlField *field, const PxlSpot *spot, const PxlBlob *blob,
    PxlFitKind kind)
{
  const PxlGaussian *value = &spot->fit.value;
  gdouble margin = 0.5 + (kind == PXL_FIT_CROWDED ? 4 : 1) * value->sigma;

  return spot->is_fitted && spot->is_settled &&
      (spot->has_free_width || kind == PXL_FIT_CROWDED) &&
      isfinite (spot->fit.error.x + spot->fit.error.y + spot->fit.error.flux) &&
      pxl_field_significance (field, value) > 1 &&
      value->x > MAX (blob->box_x - margin, -0.5) &&
      value->x < MIN (blob->box_x + blob->box_width - 1 + margin,
                     field->frame->width - 0.5) &&
      value->y > MAX (blob->box_y - margin, -0.5) &&
      value->y < MIN (blob->box_y + blob->box_height - 1 + margin,
                     field->frame->height - 0.5);
}

static void
write_fit (const PxlHeldFrame *frame, const PxlSpot *spot, PxlSpotTable *table,
    guint row)
{
  PxlBlob *blob = pxl_spot_table_blob (table, row);
  const PxlGaussian *value = &spot->fit.value, *error = &spot->fit.error;

  blob->x = value->x;
  blob->y = value->y;
  blob->flags &= ~PXL_BLOB_FIT_FAILED;
  add_empty_measurements (table);
  *measurement_of (table, row) =
      (PxlMeasurement){ fabs (value->flux) * frame->unit,
        error->flux * frame->unit, error->x, error->y,
        PXL_FWHM_PER_SIGMA * value->sigma,
        frame->origin + spot->background * frame->unit, spot->chi2, NAN, NAN };
}

/* The spots of one blob share its sum and area by their fluxes. A blob whose
 * spots were all found needless goes. */
static void
write_fits (const PxlField *field, PxlSpotTable *table, PxlFitKind kind)
{
  guint n_blobs = table->rows->len;
  g_autofree gdouble *fluxes = g_new0 (gdouble, n_blobs);
  g_autofree guint *n_spots = g_new0 (guint, n_blobs);
  g_autofree gboolean *is_kept = g_new0 (gboolean, field->spots->len);

  for (guint i = 0; i < field->spots->len; i++) {
    const PxlSpot *spot = pxl_field_spot (field, i);

    if ((is_kept[i] = !spot->is_dropped &&
                is_credible (field, spot,
                    pxl_spot_table_blob (table, spot->row), kind))) {
      fluxes[spot->row] += fabs (spot->fit.value.flux);
      n_spots[spot->row]++;
    }
  }
  for (guint i = field->spots->len; i-- > 0;) {
    const PxlSpot *spot = pxl_field_spot (field, i);
    guint row = spot->row;

    if (!is_kept[i]) {
      if (i < n_blobs && spot->is_dropped && spot->is_fitted &&
          fluxes[row] == 0)
        pxl_spot_table_blob (table, row)->area = 0;
      continue;
    }
    if (--n_spots[spot->row] > 0) {
      row = pxl_spot_table_share_out (
          table, row, MIN (fabs (spot->fit.value.flux) / fluxes[row], 1));
      fluxes[spot->row] =
          MAX (fluxes[spot->row] - fabs (spot->fit.value.flux), DBL_MIN);
    }
    write_fit (field->frame, spot, table, row);
  }
}

static void
flag_blends (const PxlField *field, PxlSpotTable *table)
{
  g_autoptr (PxlBoxGrid) grid = pxl_field_make_grid (field);

  for (guint i = 0; i < field->spots->len; i++) {
    const PxlSpot *spot = pxl_field_spot (field, i);
    const PxlGaussian *own = &spot->fit.value;
    guint n;
    const guint *near = pxl_box_grid_find (
        grid, pxl_box_about (own->x, own->y, BLENDED_SIGMAS * own->sigma), &n);

    for (guint k = 0; k < n && !spot->is_dropped; k++) {
      const PxlSpot *other = pxl_field_spot (field, near[k]);
      const PxlGaussian *there = &other->fit.value;
      gdouble dx = own->x - there->x, dy = own->y - there->y,
              reach = BLENDED_SIGMAS * (own->sigma + there->sigma);

      if ((other != spot) & !other->is_dropped &
          (dx * dx + dy * dy < reach * reach))
        pxl_spot_table_blob (table, spot->row)->flags |= PXL_BLOB_BLENDED;
    }
  }
}

static gboolean
measure_field (PxlField *field, PxlSpotTable *table,
    const PxlMeasureSettings *settings, GError **error)
{
  if (!look_at_pixels (field, table, 0, error))
    return FALSE;
  g_array_set_size (field->spots, table->rows->len);
  for (guint i = 0; i < table->rows->len; i++)
    *pxl_field_spot (field, i) = make_spot (field, table, i);
  if ((settings->gain == 0 && (settings->fit || settings->aperture > 0) &&
          !pxl_field_estimate_gain (field, error)) ||
      (settings->fit == PXL_FIT_GAUSSIAN &&
          !pxl_field_fit (field, PXL_FIT_WIDTHS, error)) ||
      (settings->fit == PXL_FIT_CROWDED &&
          !pxl_field_fit_crowd (field, settings->gain > 0, error)))
    return FALSE;
  flag_blends (field, table);
  if (settings->fit)
    write_fits (field, table, settings->fit);
  return settings->aperture == 0 ||
      look_at_pixels (field, table, settings->aperture, error);
}

gboolean
pxl_measure_blobs (PxlMeasurer *measurer, PxlSpotTable *table,
    const PxlMeasureSettings *settings, GError **error)
{
  PxlHeldFrame *held = table->labelled->held;
  g_autoptr (PxlHeldFrame) frame = NULL;
  g_auto (PxlField) field = { 0 };

  if (table->rows->len > PXL_MAX_MEASURED_BLOBS)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The frame has %u blobs, and fit, aperture and saturation take at most %u. Raise the threshold or min-area.",
        table->rows->len, PXL_MAX_MEASURED_BLOBS);
  pxl_spot_table_compact (table);
  table->measurements = g_array_sized_new (
      FALSE, FALSE, sizeof (PxlMeasurement), table->rows->len);
  add_empty_measurements (table);
  for (guint i = 0; i < table->rows->len; i++)
    pxl_spot_table_blob (table, i)->flags |=
        (settings->fit ? PXL_BLOB_FIT_FAILED : 0) |
        (settings->aperture > 0 && !held ? PXL_BLOB_APERTURE_CUT : 0);
  if (!held || table->rows->len == 0)
    return TRUE;
  if (!(frame = pxl_measurer_open_frame (measurer, held, error)))
    return FALSE;
  field = pxl_field_make (measurer, frame);
  field.params = (PxlMeasureParams){ frame->width, frame->height, 0,
    (gfloat) (settings->saturation > 0
            ? MIN ((settings->saturation - frame->origin) / frame->unit,
                  frame->largest)
            : frame->largest),
    0, 0 };
  field.inverse_gain =
      settings->gain > 0 ? MIN (1 / (settings->gain * frame->unit), 1e12) : 0;
  return measure_field (&field, table, settings, error);
}
