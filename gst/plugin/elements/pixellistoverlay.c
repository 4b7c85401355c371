/**
 * SECTION:element-pixellistoverlay
 *
 * Draws the points, blobs and tracks of each pixel list on the video, with the
 * counts. A frame whose list overflowed gets a red border. A frame that is too
 * dark or too flat to see anything in is stretched first.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! pixellist ! pixellistblobs \
 *     ! pixellistoverlay ! videoconvert ! autovideosink
 * ]|
 */
#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/result-private.h>

#include "overlay/drawing.h"
#include "elements.h"
#include "core/error.h"
#include "live.h"
#include "frames/fields.h"
#include "frames/input.h"
#include "report.h"

typedef struct
{
  PxlSnapshot parent;
  PxlDrawing drawing;
  PxlStretchMode stretch;
  const gchar *source;
} Options;

#define PXL_OWNER Options
#define SWITCH(field, description)                     \
  {                                                    \
    PXL_STEP_OUTPUT, #field, PXL_WHILE_PLAYING,        \
        PXL_BOOLEAN (drawing.field, TRUE), description \
  }

static const PxlOption option_table[] = {
  SWITCH (points, "Tint the points green, and ring them while they are few"),
  SWITCH (blobs,
      "Ring or box the blobs from pixellistblobs in yellow, or in red dashes "
      "if they are flagged"),
  SWITCH (tracks, "Draw the ids and trails of the tracks from pixellisttrack"),
  SWITCH (text, "Write the counts and the threshold in the corner"),
  { PXL_STEP_OUTPUT, "trail-length", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, drawing.trail_length, 30, 0, PXL_MAX_TRAIL_LENGTH),
      "How many of a track's last sightings its trail joins (0 = only ids)" },
  { PXL_STEP_OUTPUT, "stretch", PXL_WHILE_PLAYING,
      PXL_CHOICES (stretch,
          { PXL_STRETCH_AUTO, "auto", "If the video is very dark or flat" },
          { PXL_STRETCH_ALWAYS, "always", "Whatever its exposure" },
          { PXL_STRETCH_NEVER, "never", "Keep the values under the marks" }),
      "When to spread the values that the video uses from black to white" },
  { PXL_STEP_OUTPUT, "source", PXL_WHILE_PLAYING, PXL_TEXT (source),
      "Draw only the list of the pixellist element with this name "
      "(unset = all lists)" },
  { 0 },
};

G_DECLARE_FINAL_TYPE (
    GstPixelListOverlay, pxl_overlay, PXL, OVERLAY, GstBaseTransform)

struct _GstPixelListOverlay
{
  GstBaseTransform parent;
  PxlLive *live;

  PxlStream stream;
  /* NULL while stopped. */
  PxlTrails *trails;
  PxlStretch stretch;
  gboolean warned_no_meta;
};

G_DEFINE_TYPE (GstPixelListOverlay, pxl_overlay, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (pixellistoverlay, "pixellistoverlay",
    GST_RANK_NONE, pxl_overlay_get_type ())

static gboolean
start (GstBaseTransform *base)
{
  PXL_OVERLAY (base)->trails = pxl_trails_new ();
  PXL_OVERLAY (base)->stretch = (PxlStretch){ 0 };
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  g_clear_pointer (&PXL_OVERLAY (base)->trails, pxl_trails_free);
  return TRUE;
}

/* Stored lists may bring the same ids again after a seek, and the scene may be
 * another. */
static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstPixelListOverlay *self = PXL_OVERLAY (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && self->trails) {
    pxl_trails_forget (self->trails);
    self->stretch = (PxlStretch){ 0 };
  }
  return GST_BASE_TRANSFORM_CLASS (pxl_overlay_parent_class)
      ->sink_event (base, event);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  GstPixelListOverlay *self = PXL_OVERLAY (base);
  g_autoptr (GError) error = NULL;

  self->warned_no_meta = FALSE;
  self->stretch = (PxlStretch){ 0 };
  if (!pxl_stream_from_caps (&self->stream, caps, &error))
    pxl_report_error (self, error);
  return !error;
}

/* Adds the metas that are to be drawn to @lists, and waits for what will be
 * read of them. */
static gboolean
gather_lists (
    const Options *options, GstBuffer *buffer, GPtrArray *lists, GError **error)
{
  GstPixelListMeta *meta;

  for (guint i = 0; (meta = gst_buffer_get_nth_pixel_list_meta (buffer, i));
       i++) {
    PxlResult *result = pxl_unwrap (meta->result);

    if (!pxl_result_is_from (result, options->source))
      continue;
    if (!pxl_result_wait_for (result,
            PXL_NEED_BLOBS | (options->drawing.points ? PXL_NEED_POINTS : 0),
            error))
      return FALSE;
    g_ptr_array_add (lists, meta);
  }
  return TRUE;
}

/* Stretches the visible part of @mapped, if it is to be, and says whether. */
static gboolean
stretch_frame (GstPixelListOverlay *self, PxlStretchMode mode,
    const PxlInput *input, const GstVideoFrame *mapped, const GPtrArray *lists)
{
  PxlFrame frame = input->frame;
  const PxlFormat *format = &frame.shape.format;
  PxlExposure exposure;

  if (mode == PXL_STRETCH_NEVER) {
    self->stretch = (PxlStretch){ 0 };
    return FALSE;
  }
  for (guint p = 0; p < (format->has_rgb ? format->n_planes : 1); p++) {
    frame.planes[p].stride_bytes = (gsize) mapped->info.stride[p];
    frame.planes[p].data = (guint8 *) mapped->data[p] +
        input->top * frame.planes[p].stride_bytes +
        (gsize) input->left * format->layout.step_bytes;
  }
  exposure = pxl_exposure_measure (&frame, lists);
  if (!pxl_stretch_follow (&self->stretch, mode, &frame, &exposure))
    return FALSE;
  pxl_stretch_apply (&self->stretch, &frame, &exposure);
  return TRUE;
}

/* Mapping for writing copies memory that others share, so another branch of a
 * tee keeps its frame. */
static gboolean
map_frame (
    GstPixelListOverlay *self, const PxlInput *input, GstVideoFrame *mapped)
{
  GstVideoInfo info = self->stream.info;

  /* Without a video meta, the buffer's size may have shown that its rows are
   * longer than the caps say. */
  info.stride[0] = (gint) input->frame.planes[0].stride_bytes;
  return pxl_fields_map (mapped, &info, input->buffer, GST_MAP_READWRITE);
}

static void
draw (GstPixelListOverlay *self, const Options *options, const PxlInput *input,
    const GPtrArray *lists, GError **error)
{
  GstVideoRectangle area = { (gint) input->left, (gint) input->top,
    (gint) input->frame.shape.width, (gint) input->frame.shape.height };
  g_autoptr (GstVideoOverlayComposition) composition = NULL;
  GstVideoFrame mapped;
  gboolean ok = map_frame (self, input, &mapped);

  if (ok) {
    gboolean is_stretched =
        stretch_frame (self, options->stretch, input, &mapped, lists);

    composition = pxl_drawing_make (&options->drawing, self->trails, lists,
        is_stretched ? &self->stretch : NULL, &area,
        GST_VIDEO_INFO_IS_GRAY (&mapped.info), error);
    if (composition)
      ok = gst_video_overlay_composition_blend (composition, &mapped);
    gst_video_frame_unmap (&mapped);
  }
  if (!ok)
    g_set_error (error, PXL_ERROR, PXL_ERROR_FRAME,
        "GStreamer cannot draw on this %s frame. Convert it to RGB first.",
        GST_VIDEO_INFO_NAME (&self->stream.info));
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstPixelListOverlay *self = PXL_OVERLAY (base);
  g_autoptr (GPtrArray) lists = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  const Options *options = (Options *) snapshot;
  PxlInput input;

  if (pxl_input_locate (&input, &self->stream, buffer, &error) &&
      pxl_input_add_chroma (&input, &error) && !input.frame.is_gap &&
      gather_lists (options, buffer, lists, &error)) {
    if (lists->len > 0)
      draw (self, options, &input, lists, &error);
    else
      pxl_report_no_meta (self, options->source, &self->warned_no_meta);
    pxl_trails_end_frame (self->trails);
  }
  if (error)
    pxl_report_error (self, error);
  return error ? GST_FLOW_ERROR : GST_FLOW_OK;
}

static void
pxl_overlay_class_init (GstPixelListOverlayClass *class)
{
  GObjectClass *object = G_OBJECT_CLASS (class);
  GstElementClass *element = GST_ELEMENT_CLASS (class);

  gst_element_class_set_static_metadata (element, "Pixel list overlay",
      "Filter/Editor/Video",
      "Draws the points, blobs, tracks and counts from pixellist on the video",
      PXL_AUTHOR);
  pxl_formats_add_templates (element, pxl_formats_raw_caps (PXL_CHANNEL_MAX));
  pxl_live_class_init (object);
  GST_BASE_TRANSFORM_CLASS (class)->start = start;
  GST_BASE_TRANSFORM_CLASS (class)->stop = stop;
  GST_BASE_TRANSFORM_CLASS (class)->sink_event = sink_event;
  GST_BASE_TRANSFORM_CLASS (class)->set_caps = set_caps;
  GST_BASE_TRANSFORM_CLASS (class)->transform_ip = transform_ip;
  pxl_live_install_table (object, option_table, "GstPixelListOverlay");
}

static void
pxl_overlay_init (GstPixelListOverlay *self)
{
  static const PxlLiveMethods methods = { .size = sizeof (Options) };

  self->live = pxl_live_new (GST_ELEMENT (self), &methods);
}
