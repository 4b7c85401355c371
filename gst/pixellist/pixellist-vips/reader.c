#include "reader.h"

#include <gmodule.h>

#include <string.h>

#include "core/error.h"
#include "file-kinds.h"
#include "stored-values.h"

G_MODULE_EXPORT gboolean pxl_vips_read_image (
    gint fd, guint64 max_pixels, PxlImageFile *image, GError **error);

static void
ignore_message (const gchar *domain, GLogLevelFlags level, const gchar *message,
    gpointer unused)
{
}

static gpointer
start_vips (gpointer unused)
{
  /* Its warnings are about unknown TIFF tags and the like, or repeat an
   * error. */
  g_log_set_handler ("VIPS", G_LOG_LEVEL_WARNING, ignore_message, NULL);
  if (VIPS_INIT ("gst-pixellist") != 0)
    return NULL;
  /* The cache would answer with an earlier file of the same name. */
  vips_cache_set_max (0);
  return GINT_TO_POINTER (TRUE);
}

static gboolean
fail_with_vips_error (GError **error)
{
  g_autofree gchar *cause = vips_error_buffer_copy ();

  cause[strcspn (cause, "\n")] = '\0';
  return PXL_FAIL (error, PXL_ERROR_SETTINGS,
      "libvips cannot decode it (%s). If it is damaged, restore it; "
      "else save it as a PNG.",
      cause);
}

static gboolean
convert_to_grey_or_rgb (VipsImage **image, PxlImageFile *file)
{
  VipsInterpretation space = vips_image_get_interpretation (*image);

  if (space != VIPS_INTERPRETATION_CMYK && space != VIPS_INTERPRETATION_LAB &&
      space != VIPS_INTERPRETATION_LABQ && space != VIPS_INTERPRETATION_LABS)
    return TRUE;
  file->is_lossy = TRUE;
  return TRANSFORM (image, vips_colourspace, VIPS_INTERPRETATION_sRGB, NULL);
}

/* Signed, wide and floating-point samples often hold small whole numbers. */
static gboolean
convert_to_8_or_16_bits (VipsImage **image, PxlImageFile *file)
{
  VipsBandFormat format = vips_image_get_format (*image);
  g_autoptr (Image) narrow = NULL;
  g_autoptr (Image) same = NULL;
  gdouble all_same;

  if (format == VIPS_FORMAT_UCHAR || format == VIPS_FORMAT_USHORT)
    return TRUE;
  if (vips_cast_ushort (*image, &narrow, NULL) != 0 ||
      vips_equal (*image, narrow, &same, NULL) != 0 ||
      vips_min (same, &all_same, NULL) != 0)
    return FALSE;
  file->is_binarised = all_same == 0;
  return file->is_binarised ? TRANSFORM (image, vips_notequal_const1, 0, NULL)
                            : TRANSFORM (image, vips_cast_ushort, NULL);
}

/* GStreamer has no format for grey with alpha, or for 16-bit RGB without. */
static gboolean
convert_to_1_3_or_4_bands (VipsImage **image)
{
  gint bands = vips_image_get_bands (*image);
  g_autoptr (Image) grey = NULL;
  VipsImage *rgba;

  if (bands > 4)
    return TRANSFORM (image, vips_extract_band, 0, "n", 4, NULL);
  if (bands == 3 && vips_image_get_format (*image) == VIPS_FORMAT_USHORT)
    return TRANSFORM (image, vips_bandjoin_const1, G_MAXUINT16, NULL);
  if (bands != 2)
    return TRUE;
  if (vips_extract_band (*image, &grey, 0, NULL) != 0 ||
      vips_bandjoin ((VipsImage *[]){ grey, grey, *image }, &rgba, 3, NULL) !=
          0)
    return FALSE;
  g_object_unref (*image);
  *image = rgba;
  return TRUE;
}

/* libvips can paint over a part that it failed to read, and leave only an error
 * message. libjpeg does the same for damaged data; but two of its complaints
 * are about intact files from some phones and webcams. */
static gboolean
met_damage (void)
{
  const gchar *message = vips_error_buffer ();
  const gchar *corrupt = strstr (message, "Corrupt JPEG data: ");

  if (corrupt && strstr (corrupt, "extraneous bytes"))
    return g_ascii_strtoull (
               corrupt + strlen ("Corrupt JPEG data: "), NULL, 10) > 16;
  return *message && !strstr (message, "Invalid SOS parameters");
}

static gboolean
decode (VipsImage **image, const PxlFileFacts *facts, PxlImageFile *file)
{
  g_autofree gpointer pixels = NULL;
  gsize size;

  if (!pxl_restore_stored_values (image, facts, file) ||
      !convert_to_grey_or_rgb (image, file) ||
      !convert_to_8_or_16_bits (image, file) ||
      !convert_to_1_3_or_4_bands (image) ||
      !(pixels = vips_image_write_to_memory (*image, &size)) || met_damage ())
    return FALSE;
  file->n_components = (guint) vips_image_get_bands (*image);
  file->sample_bytes = (guint) VIPS_IMAGE_SIZEOF_ELEMENT (*image);
  file->pixels = g_bytes_new_take (g_steal_pointer (&pixels), size);
  pxl_undo_display_table (facts, file);
  return TRUE;
}

static gboolean
read_image (gint fd, guint64 max_pixels, PxlImageFile *file, GError **error)
{
  /* The user's own name is not passed on: libvips, ImageMagick and CFITSIO each
   * read options from brackets and prefixes in a file's name. */
  g_autofree gchar *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autoptr (GMappedFile) mapped = g_mapped_file_new_from_fd (fd, FALSE, error);
  g_autoptr (Image) image = NULL;
  const gchar *data, *class_name;
  const PxlFileKind *kind;
  PxlFileFacts facts = { 0 };
  gsize size;

  if (!mapped)
    return FALSE;
  data = g_mapped_file_get_contents (mapped);
  size = g_mapped_file_get_length (mapped);
  class_name = vips_foreign_find_load (path);
  vips_error_clear ();
  if (!(kind = pxl_find_file_kind (class_name, data, size)))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "libvips cannot decode it: it is damaged, or not a raster image. "
        "Save it as a PNG.");
  if (vips_call (kind->loader ? kind->loader : class_name, path, &image,
          "fail_on", VIPS_FAIL_ON_ERROR, "memory", TRUE, NULL) != 0)
    return fail_with_vips_error (error);

  file->has_orientation = vips_image_get_orientation (image) > 1;
  file->width = (guint) image->Xsize;
  file->height = (guint) image->Ysize;
  if ((guint64) file->width * file->height > max_pixels)
    return TRUE;
  if (!kind->is_whole (data, size))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "libvips cannot decode it: its samples are not those that its header "
        "announces. If it is damaged, restore it; else save it as a PNG.");
  kind->learn (&(PxlFile){ path, (const guint8 *) data, size }, &facts);
  file->is_lossy = facts.is_lossy;
  return decode (&image, &facts, file) || fail_with_vips_error (error);
}

gboolean
pxl_vips_read_image (
    gint fd, guint64 max_pixels, PxlImageFile *image, GError **error)
{
  static GOnce started = G_ONCE_INIT;
  /* libvips has one error message for the whole process. */
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  *image = (PxlImageFile){ 0 };
  if (!g_once (&started, start_vips, NULL))
    return fail_with_vips_error (error);
  return read_image (fd, max_pixels, image, error);
}
