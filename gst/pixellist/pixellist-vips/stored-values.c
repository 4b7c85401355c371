#include "stored-values.h"

#include <math.h>
#include <string.h>

/* Neighbours in a display table differ by no more than this in R, G or B. */
#define MAX_TABLE_STEP 32

/* The number in a FITS header's card that starts with @key, or @otherwise. */
static gdouble
get_fits_number (VipsImage *image, const gchar *key, gdouble otherwise)
{
  for (guint i = 0;; i++) {
    g_autofree gchar *name = g_strdup_printf ("fits-%u", i);
    const gchar *card;

    if (!vips_image_get_typeof (image, name) ||
        vips_image_get_string (image, name, &card) != 0)
      return otherwise;
    if (g_str_has_prefix (card, key))
      return g_ascii_strtod (card + strlen (key), NULL);
  }
}

/* *@undefined becomes NULL, or an image that is not 0 at samples without a
 * value. Those are NaN or infinite, or in a FITS file of integers equal to its
 * BLANK. */
static gboolean
find_undefined (VipsImage *image, VipsImage **undefined)
{
  gdouble blank = get_fits_number (image, "BLANK   =", NAN);
  g_autoptr (Image) zeros = NULL;

  if (!isnan (blank) && get_fits_number (image, "BITPIX  =", 0) >= 0) {
    gdouble scale = get_fits_number (image, "BSCALE  =", 1);
    gdouble value = blank * scale + get_fits_number (image, "BZERO   =", 0);

    /* Scaled integers are read as floats, and so are rounded. */
    return vips_linear1 (image, undefined, 1, -value, NULL) == 0 &&
        TRANSFORM (undefined, vips_abs, NULL) &&
        TRANSFORM (undefined, vips_less_const1, fabs (scale) / 2, NULL);
  }
  return !vips_band_format_isfloat (vips_image_get_format (image)) ||
      (vips_subtract (image, image, &zeros, NULL) == 0 &&
          vips_notequal_const1 (zeros, undefined, 0, NULL) == 0);
}

static gboolean
blank_out_undefined (VipsImage **image, PxlImageFile *file)
{
  g_autoptr (Image) pixels = NULL;
  g_autoptr (Image) black = NULL;
  gpointer defined;
  gdouble most;
  gsize size;

  if (!find_undefined (*image, &pixels))
    return FALSE;
  if (!pixels)
    return TRUE;
  if (!TRANSFORM (&pixels, vips_bandor, NULL) ||
      vips_max (pixels, &most, NULL) != 0)
    return FALSE;
  if (most == 0)
    return TRUE;
  if (!TRANSFORM (&pixels, vips_equal_const1, 0, NULL) ||
      !(defined = vips_image_write_to_memory (pixels, &size)))
    return FALSE;
  file->defined = g_bytes_new_take (defined, size);
#define KEEP_DEFINED(in, out, ...) \
  vips_ifthenelse (pixels, in, black, out, __VA_ARGS__)
  return vips_black (&black, (*image)->Xsize, (*image)->Ysize, NULL) == 0 &&
      TRANSFORM (image, KEEP_DEFINED, NULL);
}

gboolean
pxl_restore_stored_values (
    VipsImage **image, const PxlFileFacts *facts, PxlImageFile *file)
{
  VipsBandFormat format = vips_image_get_format (*image);
  gdouble most = 0;

  /* libvips inverts only unsigned samples, and leaves alpha alone. */
  if ((facts->is_flipped &&
          !TRANSFORM (image, vips_flip, VIPS_DIRECTION_VERTICAL, NULL)) ||
      (facts->is_inverted && vips_band_format_isuint (format) &&
          !(TRANSFORM (image, vips_extract_band, 0, NULL) &&
              TRANSFORM (image, vips_invert, NULL))) ||
      (facts->shift > 0 &&
          !TRANSFORM (image, vips_rshift_const1, facts->shift, NULL)) ||
      !blank_out_undefined (image, file) ||
      (facts->most_exact > 0 && vips_max (*image, &most, NULL) != 0))
    return FALSE;
  file->is_inexact = most > facts->most_exact ||
      (facts->is_stretched && format == VIPS_FORMAT_USHORT);
  return TRUE;
}

/* A palette that was chosen for a picture's colours jumps about, or repeats one
 * colour in the entries that it does not need. A display table is a smooth
 * path. */
static gboolean
is_display_table (const guint32 *table)
{
  guint n_changes = 0;

  for (gsize i = 1; i < PXL_TABLE_SIZE; i++) {
    n_changes += table[i] != table[i - 1];
    for (guint shift = 0; shift < 24; shift += 8)
      if (ABS ((gint) (table[i] >> shift & 255) -
              (gint) (table[i - 1] >> shift & 255)) > MAX_TABLE_STEP)
        return FALSE;
  }
  return n_changes > 3 * PXL_TABLE_SIZE / 4;
}

void
pxl_undo_display_table (const PxlFileFacts *facts, PxlImageFile *file)
{
  gsize n_pixels = (gsize) file->width * file->height,
        step = file->n_components;
  const guint8 *pixel = g_bytes_get_data (file->pixels, NULL);
  /* From a colour to its value plus 1, or to 0 if it has several. */
  g_autoptr (GHashTable) values = NULL;
  g_autofree guint8 *stored = NULL;

  if (!facts->has_table || file->sample_bytes != 1 ||
      !(facts->is_from_imagej || is_display_table (facts->table)))
    return;
  values = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < PXL_TABLE_SIZE; i++) {
    gpointer colour = GUINT_TO_POINTER (facts->table[i]);

    g_hash_table_insert (values, colour,
        GUINT_TO_POINTER (g_hash_table_contains (values, colour) ? 0 : i + 1));
  }
  stored = g_malloc (n_pixels);
  for (gsize i = 0; i < n_pixels; i++, pixel += step) {
    guint32 colour = step == 1
        ? pixel[0] * 0x10101u
        : (guint32) (pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
    guint found = GPOINTER_TO_UINT (
        g_hash_table_lookup (values, GUINT_TO_POINTER (colour)));

    if (found == 0) {
      file->is_ambiguous = TRUE;
      return;
    }
    stored[i] = (guint8) (found - 1);
  }
  file->stored = g_bytes_new_take (g_steal_pointer (&stored), n_pixels);
}
