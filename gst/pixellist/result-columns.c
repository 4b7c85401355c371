/* A result's blobs, one column at a time. */
#include "core/columns.h"
#include "result-private.h"

/* NULL unless it is a single number. */
static const PxlColumn *
find_column (const gchar *name)
{
  for (gsize i = 0; i < PXL_N_BLOB_COLUMNS; i++)
    if (pxl_column_is_a_number (&pxl_blob_columns[i]) &&
        g_strcmp0 (name, pxl_blob_columns[i].name) == 0)
      return &pxl_blob_columns[i];
  return NULL;
}

static GBytes *
read_column (GstPixelListResult *result, const gchar *name,
    gboolean of_sightings, guint n)
{
  const PxlColumn *column = find_column (name);
  gdouble *numbers = column ? g_new (gdouble, n) : NULL;

  if (numbers)
    pxl_column_read (column, pxl_unwrap (result), of_sightings, numbers);
  return column ? g_bytes_new_take (numbers, n * sizeof *numbers) : NULL;
}

/**
 * gst_pixel_list_list_blob_columns:
 *
 * Returns: (transfer full): the names of a blob's columns that are single
 *   numbers, as CSV and JSON have them
 */
gchar **
gst_pixel_list_list_blob_columns (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (gsize i = 0; i < PXL_N_BLOB_COLUMNS; i++)
    if (pxl_column_is_a_number (&pxl_blob_columns[i]))
      g_strv_builder_add (names, pxl_blob_columns[i].name);
  return g_strv_builder_end (names);
}

/**
 * gst_pixel_list_result_has_blob_column:
 * @result: a result
 * @name: one of gst_pixel_list_list_blob_columns()
 *
 * Returns: %FALSE for a column of a fit or an aperture that @result was made without,
 *   and for any other @name
 */
gboolean
gst_pixel_list_result_has_blob_column (
    GstPixelListResult *result, const gchar *name)
{
  const PxlColumn *column = find_column (name);

  g_return_val_if_fail (result != NULL, FALSE);
  return column && pxl_column_is_known (column, pxl_unwrap (result)->flags);
}

/**
 * gst_pixel_list_result_get_blob_column:
 * @result: a result
 * @name: one of gst_pixel_list_list_blob_columns()
 *
 * This also reaches the columns that #GstPixelListBlob has no field for, such as
 * "flux". Sums and peaks are in code values, whatever the result's scale. What was
 * not measured is NaN.
 *
 * Returns: (transfer full) (nullable): a #gdouble for each blob, or %NULL for
 *   any other @name
 */
GBytes *
gst_pixel_list_result_get_blob_column (
    GstPixelListResult *result, const gchar *name)
{
  guint n;

  gst_pixel_list_result_get_blobs (result, &n);
  return read_column (result, name, FALSE, n);
}

/**
 * gst_pixel_list_result_get_early_sighting_column:
 * @result: a result
 * @name: one of gst_pixel_list_list_blob_columns()
 *
 * Returns: (transfer full) (nullable): the same for the blob of each early sighting
 */
GBytes *
gst_pixel_list_result_get_early_sighting_column (
    GstPixelListResult *result, const gchar *name)
{
  guint n;

  gst_pixel_list_result_get_early_sightings (result, &n);
  return read_column (result, name, TRUE, n);
}
