#include "picture.h"

#include "convert.h"
#include "decode.h"
#include "core/error.h"
#include "core/reference.h"
#include "frames/input.h"
#include "mask.h"

/* A larger image is decoded only once its header is known to match the frames,
 * because a small file can hold gigabytes of pixels. */
#define MAX_UNCHECKED_PIXELS ((guint64) 1 << 24)

struct PxlPicture
{
  PxlRole role;
  gchar *location;
  GstSample *sample;

  GMutex lock;
  gboolean is_loaded;
  PxlDecoded decoded;
  GBytes *fitted, *defined;
  PxlStream fitted_for;
  gboolean is_fitted_as_rgb, has_dark_shades;
};

PxlPicture *
pxl_picture_new (PxlRole role, const gchar *location, GstSample *sample)
{
  PxlPicture *self;

  if ((!location || !*location) && !sample)
    return NULL;
  self = g_atomic_rc_box_new0 (PxlPicture);
  self->role = role;
  self->location = g_strdup (location);
  self->sample = sample ? gst_sample_ref (sample) : NULL;
  g_mutex_init (&self->lock);
  return self;
}

static void
picture_clear (gpointer data)
{
  PxlPicture *self = data;

  pxl_picture_unload (self);
  g_free (self->location);
  g_clear_pointer (&self->sample, gst_sample_unref);
  g_mutex_clear (&self->lock);
}

PxlPicture *
pxl_picture_ref (PxlPicture *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
pxl_picture_unref (PxlPicture *self)
{
  g_atomic_rc_box_release_full (self, picture_clear);
}

const gchar *
pxl_picture_get_location (const PxlPicture *self)
{
  return self ? self->location : NULL;
}

GstSample *
pxl_picture_get_sample (const PxlPicture *self)
{
  return self ? self->sample : NULL;
}

/* Such as "mask-location=a.png". */
static gchar *
describe_property (const PxlPicture *self)
{
  const gchar *role = self->role == PXL_ROLE_MASK ? "mask" : "reference";
  g_autofree gchar *name = NULL;

  if (!self->location)
    return g_strdup_printf ("%s-sample", role);
  name = g_filename_display_name (self->location);
  return g_strdup_printf ("%s-location=%s", role, name);
}

static void
name_in_error (const PxlPicture *self, GError **error)
{
  g_autofree gchar *property = describe_property (self);

  g_prefix_error (error, "%s: ", property);
}

static gboolean
decode (PxlPicture *self, guint64 max_pixels, GError **error)
{
  PxlDecoded *decoded = &self->decoded;
  const PxlImageFile *file = &decoded->file;

  if (!(self->location
              ? pxl_decode_file (self->location, max_pixels, decoded, error)
              : pxl_decode_sample (self->sample, max_pixels, decoded, error)))
    return FALSE;
  if (!decoded->sample)
    return pxl_formats_check_size (
        file->width, file->height, (guint64) file->width * file->height, error);
  if (!(file->is_binarised || file->is_inexact) || self->role == PXL_ROLE_MASK)
    return TRUE;
  pxl_decoded_clear (decoded);
  if (file->is_inexact)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "Its samples cannot be read as they are stored, since libvips rounds or stretches "
        "those of this format. Save it as a 16-bit PNG or TIFF.");
  return PXL_FAIL (error, PXL_ERROR_SETTINGS,
      "It has samples that are not whole numbers from 0 to 65535. "
      "Round it to the frames' code values.");
}

static gboolean
load_locked (PxlPicture *self, GError **error)
{
  if (!self->is_loaded)
    self->is_loaded = decode (self, MAX_UNCHECKED_PIXELS, error);
  return self->is_loaded;
}

gboolean
pxl_picture_load (PxlPicture *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  if (!load_locked (self, error))
    name_in_error (self, error);
  return self->is_loaded;
}

void
pxl_picture_unload (PxlPicture *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  self->is_loaded = FALSE;
  pxl_decoded_clear (&self->decoded);
  g_clear_pointer (&self->fitted, g_bytes_unref);
  g_clear_pointer (&self->defined, g_bytes_unref);
}

static gboolean
check_size (const PxlPicture *self, guint width, guint height,
    const PxlShape *frames, GError **error)
{
  if (width != frames->width || height != frames->height)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "The image is %ux%u, but the frames are %ux%u. %s", width, height,
        frames->width, frames->height,
        self->decoded.file.has_orientation
            ? "It is read as it is stored, and not turned as its orientation tag says. Save it the way up that the frames are."
            : "Give one of their size.");
  return TRUE;
}

/* Decodes an image of which only the header has been read. The file may have
 * been replaced since then. */
static gboolean
finish_decoding (PxlPicture *self, const PxlShape *frames, GError **error)
{
  const PxlDecoded *decoded = &self->decoded;

  while (!decoded->sample)
    if (!check_size (
            self, decoded->file.width, decoded->file.height, frames, error) ||
        !decode (self, (guint64) frames->width * frames->height, error))
      return FALSE;
  return TRUE;
}

/* Checks that @sample is whole and of the frames' size, and finds its
 * pixels. */
static gboolean
locate_pixels (const PxlPicture *self, GstSample *sample,
    const PxlShape *frames, PxlStream *own, PxlInput *input, GError **error)
{
  if (!pxl_stream_from_caps (own, gst_sample_get_caps (sample), error) ||
      !pxl_input_locate (input, own, gst_sample_get_buffer (sample), error))
    return FALSE;
  return input->frame.is_gap ? check_size (self, 0, 0, frames, error)
                             : check_size (self, input->frame.shape.width,
                                   input->frame.shape.height, frames, error);
}

/* Black in a YUV mask is found in RGB. A reference is converted only between
 * RGB and YUV: any other conversion would change its code values. @input is
 * @sample's, and gets the U and V that a conversion reads. */
static GstSample *
convert_colours (PxlRole role, GstSample *sample, PxlInput *input,
    const GstVideoInfo *own, const GstVideoInfo *frames, GError **error)
{
  gboolean is_mask = role == PXL_ROLE_MASK;
  gboolean to_rgb = GST_VIDEO_INFO_IS_YUV (own) &&
      (is_mask || GST_VIDEO_INFO_IS_RGB (frames));
  gboolean to_yuv =
      !is_mask && GST_VIDEO_INFO_IS_RGB (own) && GST_VIDEO_INFO_IS_YUV (frames);

  if (!to_rgb && !to_yuv)
    return gst_sample_ref (sample);
  if (!pxl_input_add_chroma (input, error))
    return NULL;
  return is_mask
      ? pxl_convert_sample (sample, GST_VIDEO_FORMAT_RGB, NULL, error)
      : pxl_convert_sample (
            sample, frames->finfo->format, &frames->colorimetry, error);
}

/* A display table is no part of the data. But frames in RGB may have come
 * through the same table, so a reference for those keeps its colours. */
static GstSample *
choose_sample (const PxlPicture *self, const PxlShape *frames, GError **error)
{
  const PxlDecoded *decoded = &self->decoded;

  if (self->role == PXL_ROLE_REFERENCE && frames->format.has_rgb)
    return decoded->sample;
  if (decoded->file.is_ambiguous) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_SETTINGS,
        "Its display table shows several values in one colour, so they cannot be read. "
        "Save it with a plain grey table.");
    return NULL;
  }
  return decoded->stored ? decoded->stored : decoded->sample;
}

static GBytes *
fit_sample (PxlPicture *self, PxlRole role, GstSample *sample,
    const PxlStream *stream, gboolean as_rgb, GError **error)
{
  const PxlShape *frames = &stream->shape;
  g_autoptr (GstSample) readable = NULL;
  g_autoptr (GstSample) converted = NULL;
  g_auto (PxlInput) input = { 0 };
  PxlStream own;

  if (!(readable = pxl_convert_to_readable (sample, error)) ||
      !locate_pixels (self, readable, frames, &own, &input, error) ||
      !(converted = convert_colours (
            role, readable, &input, &own.info, &stream->info, error)) ||
      !locate_pixels (self, converted, frames, &own, &input, error) ||
      (as_rgb && !pxl_input_add_chroma (&input, error)) ||
      !pxl_input_map (&input, error))
    return NULL;
  return role == PXL_ROLE_MASK
      ? pxl_mask_from_picture (
            &input.frame, self->decoded.file.is_lossy, &self->has_dark_shades)
      : pxl_reference_from_picture (
            &input.frame, frames, as_rgb ? &stream->yuv : NULL, error);
}

/* A mask needs nothing more for its undefined pixels, which are black. */
static gboolean
make_fitted (
    PxlPicture *self, const PxlStream *stream, gboolean as_rgb, GError **error)
{
  GstSample *sample;

  g_clear_pointer (&self->fitted, g_bytes_unref);
  g_clear_pointer (&self->defined, g_bytes_unref);
  self->fitted_for = *stream;
  self->is_fitted_as_rgb = as_rgb;
  return load_locked (self, error) &&
      finish_decoding (self, &stream->shape, error) &&
      (sample = choose_sample (self, &stream->shape, error)) &&
      (self->role == PXL_ROLE_MASK || !self->decoded.defined ||
          (self->defined = fit_sample (self, PXL_ROLE_MASK,
               self->decoded.defined, stream, FALSE, error))) &&
      (self->fitted =
              fit_sample (self, self->role, sample, stream, as_rgb, error));
}

GBytes *
pxl_picture_fit (PxlPicture *self, const PxlStream *stream, gboolean as_rgb,
    GBytes **defined, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  gboolean is_current = self->fitted &&
      pxl_stream_equal (&self->fitted_for, stream) &&
      as_rgb == self->is_fitted_as_rgb;

  if (!is_current && !make_fitted (self, stream, as_rgb, error)) {
    name_in_error (self, error);
    return NULL;
  }
  if (defined && self->defined)
    *defined = g_bytes_ref (self->defined);
  return g_bytes_ref (self->fitted);
}

gchar *
pxl_picture_get_warning (PxlPicture *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      self ? g_mutex_locker_new (&self->lock) : NULL;
  g_autofree gchar *property = NULL;

  if (!self || !self->has_dark_shades)
    return NULL;
  property = describe_property (self);
  return g_strdup_printf (
      "%s: Its compression is lossy, so its dark shades count as black. "
      "To keep those pixels, save it as a PNG.",
      property);
}
