/* The library's finder, for frames that caps or a video info describe. */
#include <gst/pixellist/pixellist.h>

#include "core/error.h"
#include "finder-fields.h"
#include "finder.h"
#include "frames/input.h"
#include "messages.h"
#include "pictures/fit.h"
#include "result-private.h"

struct _GstPixelListFinder
{
  GObject parent;

  /* Held for a whole call, and guards all below. */
  GMutex lock;
  PxlFinder *finder;
  PxlPicture *pictures[PXL_N_ROLES];
  gboolean warned_mask;
  /* The last frame's caps and what they mean, and the mask that came with it. */
  GstCaps *caps;
  PxlStream stream;
  PxlPicture *frame_mask;
};

struct _GstPixelListFinderClass
{
  GObjectClass parent;
};

G_DEFINE_TYPE (GstPixelListFinder, gst_pixel_list_finder, G_TYPE_OBJECT)

/**
 * gst_pixel_list_finder_error_quark:
 *
 * Returns: the domain of #GstPixelListFinderError
 */
GQuark
gst_pixel_list_finder_error_quark (void)
{
  return g_quark_from_static_string ("gst-pixel-list-finder-error-quark");
}

static gboolean
see_caps (GstPixelListFinder *self, GstCaps *caps, GError **error)
{
  g_autofree gchar *text = NULL;
  PxlStream stream;

  if (self->caps && gst_caps_is_strictly_equal (caps, self->caps))
    return TRUE;
  if (!pxl_formats_are_supported (caps))
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "pixellist does not read %s. Convert the frame to a format that "
        "\"gst-inspect-1.0 pixellist\" lists.",
        text = gst_caps_to_string (caps));
  if (!pxl_stream_from_caps (&stream, caps, error))
    return FALSE;
  if (!pxl_stream_equal (&stream, &self->stream))
    pxl_finder_forget_previous (self->finder);
  gst_caps_replace (&self->caps, caps);
  self->stream = stream;
  return TRUE;
}

static gboolean
add_frame_mask (GstPixelListFinder *self, GstSample *mask,
    PxlSettings *settings, GError **error)
{
  g_autoptr (GBytes) own = NULL;

  if (mask != pxl_picture_get_sample (self->frame_mask)) {
    g_clear_pointer (&self->frame_mask, pxl_picture_unref);
    self->frame_mask = pxl_picture_new (PXL_ROLE_MASK, NULL, mask);
  }
  if (mask &&
      !(own = pxl_picture_fit (
            self->frame_mask, &self->stream, FALSE, NULL, error)))
    return FALSE;
  pxl_mask_narrow (&settings->mask, own);
  return TRUE;
}

/* The advice is about the properties, and so ignores the frame's own @mask. */
static PxlResult *
find_locked (GstPixelListFinder *self, GstBuffer *buffer, GstCaps *caps,
    GstSample *mask, GError **error)
{
  g_auto (PxlSettings) settings =
      pxl_finder_get_options (self->finder)->settings;
  g_auto (PxlInput) input = { 0 };

  if (!see_caps (self, caps, error) ||
      !pxl_input_locate (&input, &self->stream, buffer, error) ||
      !pxl_pictures_fit (self->pictures, &self->stream, &settings, error) ||
      !pxl_finder_advise (
          self->finder, &settings, &self->stream.shape, error) ||
      !add_frame_mask (self, mask, &settings, error) ||
      (pxl_settings_need_chroma (&settings) &&
          !pxl_input_add_chroma (&input, error)) ||
      !pxl_input_map (&input, error))
    return NULL;
  pxl_reporter_advise (pxl_finder_get_reporter (self->finder),
      PXL_WARNING_PICTURE,
      pxl_picture_get_warning (self->pictures[PXL_ROLE_MASK]),
      &self->warned_mask);
  return pxl_finder_find (self->finder, &input.frame, &settings, error);
}

/* Takes @buffer. */
static GstPixelListResult *
find_in_buffer (GstPixelListFinder *self, GstBuffer *buffer, GstCaps *caps,
    GstSample *mask, GError **error)
{
  GError *failure = NULL;
  PxlResult *result;

  g_mutex_lock (&self->lock);
  if (!(result = find_locked (self, buffer, caps, mask, &failure)))
    pxl_finder_reset (self->finder);
  g_mutex_unlock (&self->lock);
  gst_buffer_unref (buffer);
  pxl_propagate_as_gst (error, failure);
  return pxl_wrap (result);
}

static GstBuffer *
wrap_pixels (gconstpointer pixels, gsize size)
{
  return gst_buffer_new_wrapped_full (
      GST_MEMORY_FLAG_READONLY, (gpointer) pixels, size, 0, size, NULL, NULL);
}

/**
 * gst_pixel_list_finder_new:
 * @properties: (nullable): a field for each property to set, in a structure of
 *   any name
 * @error: where to put the cause of a failure
 *
 * The properties are those of pixellist and pixellistblobs. `blobs=false` stops
 * at the points. `track=true` adds pixellisttrack and its properties. Give the value of an
 * enumeration as its nick. Call gst_init() first.
 *
 * Returns: (transfer full): a finder, or %NULL if the properties cannot work or
 *   the device is missing
 */
GstPixelListFinder *
gst_pixel_list_finder_new (const GstStructure *properties, GError **error)
{
  g_autoptr (GstPixelListFinder) self = NULL;
  g_autoptr (PxlOptions) options = NULL;
  GError *failure = NULL;

  g_return_val_if_fail (gst_is_initialized (), NULL);
  pxl_forward_log ();
  self = g_object_new (GST_TYPE_PIXEL_LIST_FINDER, NULL);
  options = pxl_finder_read_fields (properties, self->pictures, &failure);
  if (options && pxl_pictures_load (self->pictures, &failure))
    self->finder = pxl_finder_new (g_steal_pointer (&options), &failure);
  return pxl_propagate_as_gst (error, failure) ? g_steal_pointer (&self) : NULL;
}

/* A caller who changes the strides easily forgets the size, so the size is
 * worked out from the planes. They end with the last pixel of their last row,
 * because a view of a larger image has no padding there. */
static gsize
measure_frame (const GstVideoInfo *info)
{
  gsize size = 0;

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    guint plane = GST_VIDEO_INFO_COMP_PLANE (info, c);
    gsize rows = (gsize) GST_VIDEO_INFO_COMP_HEIGHT (info, c);
    gsize stride = (gsize) MAX (info->stride[plane], 0);
    gsize row_bytes = (gsize) GST_VIDEO_INFO_COMP_WIDTH (info, c) *
        (gsize) GST_VIDEO_INFO_COMP_PSTRIDE (info, c);

    size = MAX (size, info->offset[plane] + (rows - 1) * stride + row_bytes);
  }
  return size;
}

/**
 * gst_pixel_list_finder_find: (skip)
 * @finder: a finder
 * @pixels: the frame, which is only read, and only until the call returns
 * @info: its format and size, and the stride and offset of each plane
 * @error: where to put the cause of a failure
 *
 * The frames of one finder are a sequence: reference=previous,
 * background=running and the tracks carry on from call to call. They start
 * again after a new size or a failure. The finder stays usable after a failure.
 *
 * Returns: (transfer full): the frame's result, or %NULL
 */
GstPixelListResult *
gst_pixel_list_finder_find (GstPixelListFinder *finder, gconstpointer pixels,
    const GstVideoInfo *info, GError **error)
{
  g_autoptr (GstCaps) caps = NULL;
  GstVideoInfo layout;
  GstBuffer *buffer;

  g_return_val_if_fail (finder && pixels && info, NULL);
  if (!info->finfo || GST_VIDEO_INFO_N_PLANES (info) == 0 || info->width < 1 ||
      info->height < 1) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The video info has no raw format or no size. "
        "Fill it with gst_video_info_set_format().");
    return NULL;
  }
  /* Before GStreamer 1.24 the offsets and strides are not taken as const. */
  layout = *info;
  caps = gst_video_info_to_caps (info);
  buffer = wrap_pixels (pixels, measure_frame (info));
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (info), (guint) info->width, (guint) info->height,
      GST_VIDEO_INFO_N_PLANES (info), layout.offset, layout.stride);
  return find_in_buffer (finder, buffer, caps, NULL, error);
}

/**
 * gst_pixel_list_finder_find_with_caps:
 * @finder: a finder
 * @pixels: (not nullable): a frame of one plane, which is only read, and only
 *   until the call returns
 * @size: how many bytes may be read at @pixels
 * @stride: the bytes from the start of one row to the start of the next
 * @caps: fixed caps that pixellist accepts
 * @error: where to put the cause of a failure
 *
 * As gst_pixel_list_finder_find(), for Bayer frames and bit masks, which a
 * video info cannot describe, and for bindings, which cannot fill one in.
 *
 * Returns: (transfer full): the frame's result, or %NULL
 */
GstPixelListResult *
gst_pixel_list_finder_find_with_caps (GstPixelListFinder *finder,
    gconstpointer pixels, gsize size, gint stride, GstCaps *caps,
    GError **error)
{
  return gst_pixel_list_finder_find_masked (
      finder, pixels, size, stride, caps, NULL, error);
}

/**
 * gst_pixel_list_finder_find_masked:
 * @finder: a finder
 * @pixels: (not nullable): as for gst_pixel_list_finder_find_with_caps()
 * @size: the same
 * @stride: the same
 * @caps: the same
 * @mask: (nullable): an image as for the mask-sample property
 * @error: where to put the cause of a failure
 *
 * As gst_pixel_list_finder_find_with_caps(), but the black pixels of @mask are
 * left out of this frame, besides those of the finder's own mask. Give the same
 * sample again for as long as the mask stays the same, which saves reading it.
 *
 * Returns: (transfer full): the frame's result, or %NULL
 */
GstPixelListResult *
gst_pixel_list_finder_find_masked (GstPixelListFinder *finder,
    gconstpointer pixels, gsize size, gint stride, GstCaps *caps,
    GstSample *mask, GError **error)
{
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { stride }, width = 0, height = 0;
  const GstStructure *fields;
  const gchar *format;
  GstBuffer *buffer;

  g_return_val_if_fail (finder && pixels && caps, NULL);
  g_return_val_if_fail (gst_caps_is_fixed (caps), NULL);
  fields = gst_caps_get_structure (caps, 0);
  format = gst_structure_get_string (fields, "format");
  gst_structure_get_int (fields, "width", &width);
  gst_structure_get_int (fields, "height", &height);
  buffer = wrap_pixels (pixels, size);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      format ? gst_video_format_from_string (format) : GST_VIDEO_FORMAT_UNKNOWN,
      (guint) width, (guint) height, 1, offsets, strides);
  return find_in_buffer (finder, buffer, caps, mask, error);
}

/**
 * gst_pixel_list_finder_reset:
 * @finder: a finder
 *
 * Starts a new sequence: forgets the previous frame and the running background,
 * and ends all tracks.
 */
void
gst_pixel_list_finder_reset (GstPixelListFinder *finder)
{
  g_return_if_fail (finder != NULL);
  g_mutex_lock (&finder->lock);
  pxl_finder_reset (finder->finder);
  g_mutex_unlock (&finder->lock);
}

/**
 * gst_pixel_list_finder_pop_warning:
 * @finder: a finder
 *
 * A finder warns of the first overflow, and of settings that are unlikely to
 * be meant. Ask after a frame until there is no warning left.
 *
 * Returns: (transfer full) (nullable): the text of the oldest warning that has
 *   not been returned yet
 */
gchar *
gst_pixel_list_finder_pop_warning (GstPixelListFinder *finder)
{
  gchar *warning;

  g_return_val_if_fail (finder != NULL, NULL);
  g_mutex_lock (&finder->lock);
  warning = pxl_finder_pop_warning (finder->finder, NULL);
  g_mutex_unlock (&finder->lock);
  return warning;
}

/**
 * gst_pixel_list_finder_get_stats:
 * @finder: a finder
 *
 * Returns: (transfer full): what the stats property of pixellist has, which
 *   names the back end and the device. With tracks it also has what that of
 *   pixellisttrack has.
 */
GstStructure *
gst_pixel_list_finder_get_stats (GstPixelListFinder *finder)
{
  PxlFigures figures;
  PxlLearnt learnt;
  GstStructure *stats;

  g_return_val_if_fail (finder != NULL, NULL);
  g_mutex_lock (&finder->lock);
  figures = pxl_finder_get_figures (finder->finder);
  learnt = pxl_finder_get_learnt (finder->finder);
  g_mutex_unlock (&finder->lock);
  stats = pxl_figures_to_structure (&figures);
  if (pxl_finder_get_options (finder->finder)->finds_tracks)
    pxl_learnt_to_structure (&learnt, stats);
  return stats;
}

static void
finalize (GObject *object)
{
  GstPixelListFinder *self = (GstPixelListFinder *) object;

  g_clear_pointer (&self->finder, pxl_finder_free);
  for (guint role = 0; role < PXL_N_ROLES; role++)
    g_clear_pointer (&self->pictures[role], pxl_picture_unref);
  g_clear_pointer (&self->frame_mask, pxl_picture_unref);
  gst_clear_caps (&self->caps);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_pixel_list_finder_parent_class)->finalize (object);
}

static void
gst_pixel_list_finder_class_init (GstPixelListFinderClass *class)
{
  G_OBJECT_CLASS (class)->finalize = finalize;
}

static void
gst_pixel_list_finder_init (GstPixelListFinder *self)
{
  g_mutex_init (&self->lock);
}
