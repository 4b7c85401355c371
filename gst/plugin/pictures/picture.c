#include "picture.h"

#include "decode.h"
#include "error.h"
#include "frames/input.h"

struct PxlPicture
{
  PxlRole role;
  gchar *location;
  GstSample *sample;

  GMutex lock;
  GstSample *decoded;
  PxlStream decoded_stream;
  GBytes *fitted;
  PxlShape fitted_shape;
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

PxlPicture *
pxl_picture_ref (PxlPicture *self)
{
  return self ? g_atomic_rc_box_acquire (self) : NULL;
}

static void
clear_picture (gpointer data)
{
  PxlPicture *self = data;

  g_free (self->location);
  g_clear_pointer (&self->sample, gst_sample_unref);
  g_clear_pointer (&self->decoded, gst_sample_unref);
  g_clear_pointer (&self->fitted, g_bytes_unref);
  g_mutex_clear (&self->lock);
}

void
pxl_picture_unref (PxlPicture *self)
{
  if (self)
    g_atomic_rc_box_release_full (self, clear_picture);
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

static void
name_in_error (const PxlPicture *self, GError **error)
{
  const gchar *role = self->role == PXL_ROLE_MASK ? "mask" : "reference";

  if (self->location) {
    g_autofree gchar *name = g_filename_display_name (self->location);

    g_prefix_error (error, "%s-location=%s: ", role, name);
  } else {
    g_prefix_error (error, "%s-sample: ", role);
  }
}

static GstSample *
decode (PxlPicture *self, GError **error)
{
  PxlStream stream;

  if (self->location)
    return pxl_decode_file (self->location, error);
  if (!gst_sample_get_buffer (self->sample) ||
      !gst_sample_get_caps (self->sample)) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_SETTINGS,
        "It lacks a buffer or caps. Give a sample that has both.");
    return NULL;
  }
  if (pxl_stream_from_caps (
          &stream, gst_sample_get_caps (self->sample), NULL) &&
      stream.shape.format.layout.packing == PXL_PACKING_SAMPLES)
    return gst_sample_ref (self->sample);
  return pxl_decode_sample (self->sample, NULL, error);
}

static gboolean
load (PxlPicture *self, GError **error)
{
  if (!self->decoded && (self->decoded = decode (self, error)) &&
      !pxl_stream_from_caps (
          &self->decoded_stream, gst_sample_get_caps (self->decoded), error))
    g_clear_pointer (&self->decoded, gst_sample_unref);
  return self->decoded != NULL;
}

gboolean
pxl_picture_load (PxlPicture *self, GError **error)
{
  gboolean ok;

  g_mutex_lock (&self->lock);
  g_clear_pointer (&self->decoded, gst_sample_unref);
  g_clear_pointer (&self->fitted, g_bytes_unref);
  if (!(ok = load (self, error)))
    name_in_error (self, error);
  g_mutex_unlock (&self->lock);
  return ok;
}

/* Grey stands for all three colours, and no alpha is opaque. */
static void
get_pixel (
    const PxlFrame *frame, guint x, guint y, guint opaque, guint pixel[4])
{
  const PxlFormat *format = &frame->shape.format;

  for (guint c = 0; c < 3; c++)
    pixel[c] = pxl_frame_get (frame, format->has_rgb ? c : 0, x, y);
  pixel[3] = format->has_alpha ? pxl_frame_get (frame, 3, x, y) : opaque;
}

static GBytes *
make_mask (const PxlFrame *from)
{
  gsize row_words = pxl_shape_mask_row_words (&from->shape);
  guint32 *words = g_new0 (guint32, row_words * from->shape.height);
  guint pixel[4];

  for (guint y = 0; y < from->shape.height; y++) {
    for (guint x = 0; x < from->shape.width; x++) {
      get_pixel (from, x, y, 0, pixel);
      if (pixel[0] | pixel[1] | pixel[2])
        words[y * row_words + x / PXL_WORD_PIXELS] |= 1u << x % PXL_WORD_PIXELS;
    }
  }
  return g_bytes_new_take (
      words, row_words * from->shape.height * sizeof *words);
}

/* Samples are code values, as the frame's are, and are never rescaled. */
static GBytes *
make_reference (const PxlFrame *from, const PxlShape *shape, GError **error)
{
  const PxlFormat *format = &shape->format;
  gsize size = pxl_shape_packed_bytes (shape);
  g_autofree guint8 *data = g_malloc0 (size);
  PxlFrame to = pxl_frame_packed (shape, data);
  guint pixel[4];

  for (guint y = 0; y < shape->height; y++) {
    for (guint x = 0; x < shape->width; x++) {
      get_pixel (from, x, y, format->layout.max, pixel);
      if (!format->has_rgb)
        pixel[0] = (guint) pxl_reduce (
            PXL_REDUCE_LUMA, (gint) pixel[0], (gint) pixel[1], (gint) pixel[2]);
      for (guint c = 0; c < PXL_N_COMPONENTS; c++) {
        if (!pxl_format_has_component (format, c))
          continue;
        if (pixel[c] > format->layout.max) {
          g_set_error (error, PXL_ERROR, PXL_ERROR_SETTINGS,
              "Its pixel (%u, %u) is %u, but the frames' values end at %u. "
              "Give "
              "frames and reference the same depth.",
              x, y, pixel[c], format->layout.max);
          return NULL;
        }
        pxl_frame_set (&to, c, x, y, pixel[c]);
      }
    }
  }
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

/* The caps to convert to where the colour models differ, else NULL. */
static GstCaps *
conversion_for (const PxlPicture *self, const PxlStream *stream)
{
  const GstVideoInfo *own = &self->decoded_stream.info;
  g_autofree gchar *colorimetry = NULL;

  if (GST_VIDEO_INFO_IS_YUV (own) && self->role == PXL_ROLE_MASK)
    return gst_caps_from_string ("video/x-raw, format=RGB");
  if (self->role == PXL_ROLE_MASK ||
      !((GST_VIDEO_INFO_IS_YUV (own) &&
            GST_VIDEO_INFO_IS_RGB (&stream->info)) ||
          (GST_VIDEO_INFO_IS_RGB (own) &&
              GST_VIDEO_INFO_IS_YUV (&stream->info))))
    return NULL;
  colorimetry = gst_video_colorimetry_to_string (&stream->info.colorimetry);
  return gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      GST_VIDEO_INFO_NAME (&stream->info), colorimetry ? "colorimetry" : NULL,
      G_TYPE_STRING, colorimetry, NULL);
}

static GBytes *
fit (PxlPicture *self, const PxlStream *stream, GError **error)
{
  g_autoptr (GstCaps) conversion = conversion_for (self, stream);
  g_autoptr (GstSample) sample = conversion
      ? pxl_decode_sample (self->decoded, conversion, error)
      : gst_sample_ref (self->decoded);
  g_auto (PxlInput) input = { 0 };
  const PxlShape *shape = &stream->shape, *own = &input.frame.shape;
  PxlStream own_stream;

  if (!sample ||
      !pxl_stream_from_caps (
          &own_stream, gst_sample_get_caps (sample), error) ||
      !pxl_input_locate (
          &input, &own_stream, gst_sample_get_buffer (sample), error) ||
      !pxl_input_map (&input, error))
    return NULL;
  if (input.frame.is_gap)
    input.frame.shape = (PxlShape){ 0 };
  if (own->width != shape->width || own->height != shape->height) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_SETTINGS,
        "The image is %ux%u, but the frames are %ux%u. Give one of their size.",
        own->width, own->height, shape->width, shape->height);
    return NULL;
  }
  return self->role == PXL_ROLE_MASK
      ? make_mask (&input.frame)
      : make_reference (&input.frame, shape, error);
}

GBytes *
pxl_picture_fit (PxlPicture *self, const PxlStream *stream, GError **error)
{
  GBytes *fitted;

  g_mutex_lock (&self->lock);
  if (!self->fitted || !pxl_shape_equal (&self->fitted_shape, &stream->shape)) {
    g_clear_pointer (&self->fitted, g_bytes_unref);
    self->fitted_shape = stream->shape;
    if (!load (self, error) || !(self->fitted = fit (self, stream, error)))
      name_in_error (self, error);
  }
  fitted = self->fitted ? g_bytes_ref (self->fitted) : NULL;
  g_mutex_unlock (&self->lock);
  return fitted;
}
