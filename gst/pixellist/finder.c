/* The elements are linked between two pads that belong to the finder. None of
 * them has a thread or holds a frame back, so a buffer that is pushed from the
 * first pad has reached the second when the push returns. */
#include <gst/pixellist/pixellist.h>

#include "finder-elements.h"
#include "frame-mask-private.h"

/* A program that never asks for its warnings must not grow because of them. */
#define MAX_WARNINGS 32

struct _GstPixelListFinder
{
  GObject parent;

  /* Set once. The bus collects the elements' errors and warnings. */
  GPtrArray *elements;
  GstBus *bus;
  GstPad *feed, *drain;

  /* Held for a whole call, and guards all below. */
  GMutex lock;
  gboolean is_started, needs_segment;
  /* What the elements have been told of the frames; NULL before the first. */
  GstCaps *caps;
  /* The result on its way from the drain to the caller. */
  GstPixelListResult *result;
  /* Strings, oldest first. */
  GQueue warnings;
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

static GstFlowReturn
drain_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPixelListFinder *self = gst_pad_get_element_private (pad);

  self->result = gst_pixel_list_result_ref (
      gst_buffer_get_pixel_list_meta (buffer)->result);
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
drain_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

/* By default a pad without a template would insist on its present caps. */
static gboolean
drain_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  g_autoptr (GstCaps) any = NULL;
  GstCaps *filter;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      gst_query_parse_caps (query, &filter);
      gst_query_set_caps_result (
          query, filter ? filter : (any = gst_caps_new_any ()));
      return TRUE;
    case GST_QUERY_ACCEPT_CAPS:
      gst_query_set_accept_caps_result (query, TRUE);
      return TRUE;
    default:
      return FALSE;
  }
}

/* Empties the bus and keeps its warnings. Returns FALSE if it had an error. */
static gboolean
read_bus (GstPixelListFinder *self, GError **error)
{
  g_autoptr (GError) first_error = NULL;
  GstMessage *message;

  for (; (message = gst_bus_pop_filtered (
              self->bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING));
       gst_message_unref (message)) {
    g_autoptr (GError) warning = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
      gst_message_parse_warning (message, &warning, NULL);
      if (self->warnings.length < MAX_WARNINGS)
        g_queue_push_tail (&self->warnings, g_strdup (warning->message));
    } else if (!first_error) {
      gst_message_parse_error (message, &first_error, NULL);
    }
  }
  if (!first_error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&first_error));
  return FALSE;
}

static void
stop (GstPixelListFinder *self)
{
  gst_pad_set_active (self->feed, FALSE);
  for (guint i = 0; i < self->elements->len; i++)
    gst_element_set_state (self->elements->pdata[i], GST_STATE_NULL);
  gst_pad_set_active (self->drain, FALSE);
  gst_clear_caps (&self->caps);
  read_bus (self, NULL);
  self->is_started = FALSE;
}

/* An element that cannot start has posted the cause. */
static gboolean
start (GstPixelListFinder *self, GError **error)
{
  gst_pad_set_active (self->drain, TRUE);
  for (guint i = 0; i < self->elements->len; i++)
    gst_element_set_state (self->elements->pdata[i], GST_STATE_PLAYING);
  if (!read_bus (self, error))
    return FALSE;
  gst_pad_set_active (self->feed, TRUE);
  gst_pad_push_event (self->feed, gst_event_new_stream_start ("finder"));
  self->is_started = self->needs_segment = TRUE;
  return TRUE;
}

static void
announce_frames (GstPixelListFinder *self, GstCaps *caps)
{
  if (!self->caps || !gst_caps_is_strictly_equal (caps, self->caps)) {
    gst_caps_replace (&self->caps, caps);
    gst_pad_push_event (self->feed, gst_event_new_caps (caps));
  }
  if (self->needs_segment) {
    GstSegment segment;

    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_pad_push_event (self->feed, gst_event_new_segment (&segment));
    self->needs_segment = FALSE;
  }
}

/* Waits for a device, so that this frame's overflow or failure is reported by
 * this call, and nothing reads the caller's pixels later. Where there are
 * blobs, the points stay on the device until someone asks for them. */
static gboolean
fetch_output (GstPixelListResult *result, GError **error)
{
  if (gst_pixel_list_result_get_flags (result) & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    gst_pixel_list_result_get_blobs (result, NULL);
  else
    gst_pixel_list_result_get_points (result, NULL);
  return !(gst_pixel_list_result_get_flags (result) &
             GST_PIXEL_LIST_FLAG_FAILED) ||
      gst_pixel_list_result_wait (result, error);
}

/* Takes @buffer. */
static GstPixelListResult *
push_frame (
    GstPixelListFinder *self, GstBuffer *buffer, GstCaps *caps, GError **error)
{
  g_autoptr (GstPixelListResult) result = NULL;
  g_autofree gchar *caps_text = NULL;

  announce_frames (self, caps);
  gst_pad_push (self->feed, buffer);
  result = g_steal_pointer (&self->result);

  if (result && !fetch_output (result, error))
    return NULL;
  if (!read_bus (self, error))
    return NULL;
  /* A pad refuses caps outside its template without a message. */
  if (!result)
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "pixellist does not read %s. Convert the frame to a format that "
        "\"gst-inspect-1.0 pixellist\" lists.",
        caps_text = gst_caps_to_string (caps));
  return g_steal_pointer (&result);
}

/* Takes @buffer. After an error the elements may refuse all further frames, so
 * they are stopped, and the next call starts them again. */
static GstPixelListResult *
find_in_buffer (
    GstPixelListFinder *self, GstBuffer *buffer, GstCaps *caps, GError **error)
{
  GstPixelListResult *result = NULL;

  g_mutex_lock (&self->lock);
  /* A device can fail between calls, when the points of an earlier result are
   * read. That reader has had the error. */
  if (!read_bus (self, NULL))
    stop (self);
  if (self->is_started || start (self, error))
    result = push_frame (self, g_steal_pointer (&buffer), caps, error);
  if (!result)
    stop (self);
  g_mutex_unlock (&self->lock);
  gst_clear_buffer (&buffer);
  return result;
}

static GstBuffer *
wrap_pixels (gconstpointer pixels, gsize size)
{
  return gst_buffer_new_wrapped_full (
      GST_MEMORY_FLAG_READONLY, (gpointer) pixels, size, 0, size, NULL, NULL);
}

static void
link_elements (GstPixelListFinder *self)
{
  g_autoptr (GstPad) previous = gst_object_ref (self->feed);

  /* Comparing the pads' caps would take longer than a frame does. */
  for (guint i = 0; i < self->elements->len; i++) {
    GstElement *element = self->elements->pdata[i];
    g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");

    gst_element_set_bus (element, self->bus);
    gst_pad_link_full (previous, sink, GST_PAD_LINK_CHECK_NOTHING);
    gst_object_unref (previous);
    previous = gst_element_get_static_pad (element, "src");
  }
  gst_pad_link_full (previous, self->drain, GST_PAD_LINK_CHECK_NOTHING);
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
 *   the plugin or the device is missing
 */
GstPixelListFinder *
gst_pixel_list_finder_new (const GstStructure *properties, GError **error)
{
  g_autoptr (GstStructure) defaults = NULL;
  g_autoptr (GstPixelListFinder) self = NULL;
  GPtrArray *elements;

  g_return_val_if_fail (gst_is_initialized (), NULL);
  if (!properties)
    properties = defaults = gst_structure_new_empty ("finder");
  if (!(elements = pxl_finder_elements_new (properties, error)))
    return NULL;
  self = g_object_new (GST_TYPE_PIXEL_LIST_FINDER, NULL);
  g_ptr_array_extend_and_steal (self->elements, elements);
  link_elements (self);
  return start (self, error) ? g_steal_pointer (&self) : NULL;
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
  return find_in_buffer (finder, buffer, caps, error);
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
  if (mask)
    pxl_buffer_set_frame_mask (buffer, mask);
  return find_in_buffer (finder, buffer, caps, error);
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
  if (finder->is_started) {
    gst_pad_push_event (finder->feed, gst_event_new_flush_start ());
    gst_pad_push_event (finder->feed, gst_event_new_flush_stop (TRUE));
    finder->needs_segment = TRUE;
  }
  g_mutex_unlock (&finder->lock);
}

/**
 * gst_pixel_list_finder_pop_warning:
 * @finder: a finder
 *
 * The elements warn of the first overflow, and of settings that are unlikely to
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
  warning = g_queue_pop_head (&finder->warnings);
  g_mutex_unlock (&finder->lock);
  return warning;
}

/**
 * gst_pixel_list_finder_get_stats:
 * @finder: a finder
 *
 * Returns: (transfer full): the stats property of its pixellist element, which
 *   names the back end and the device
 */
GstStructure *
gst_pixel_list_finder_get_stats (GstPixelListFinder *finder)
{
  GstStructure *stats = NULL;

  g_return_val_if_fail (finder != NULL && finder->elements->len > 0, NULL);
  g_object_get (finder->elements->pdata[0], "stats", &stats, NULL);
  return stats;
}

static void
finalize (GObject *object)
{
  GstPixelListFinder *self = (GstPixelListFinder *) object;

  /* A message refers to its element, and the element to the bus. Results that
   * outlive the finder must not leave such a cycle. */
  gst_bus_set_flushing (self->bus, TRUE);
  stop (self);
  g_ptr_array_unref (self->elements);
  gst_object_unref (self->feed);
  gst_object_unref (self->drain);
  gst_object_unref (self->bus);
  g_queue_clear_full (&self->warnings, g_free);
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
  self->elements = g_ptr_array_new_with_free_func (gst_object_unref);
  self->bus = gst_bus_new ();
  self->feed = gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC));
  self->drain = gst_object_ref_sink (gst_pad_new ("drain", GST_PAD_SINK));
  gst_pad_set_element_private (self->drain, self);
  gst_pad_set_chain_function (self->drain, drain_chain);
  gst_pad_set_event_function (self->drain, drain_event);
  gst_pad_set_query_function (self->drain, drain_query);
  g_mutex_init (&self->lock);
}
