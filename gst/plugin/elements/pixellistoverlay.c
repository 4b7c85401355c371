/**
 * SECTION:element-pixellistoverlay
 *
 * Draws the points, blobs and tracks of each pixel list on the video, with the
 * counts. A frame whose list overflowed gets a red border.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! pixellist ! pixellistblobs \
 *     ! pixellistoverlay ! videoconvert ! autovideosink
 * ]|
 */
#include <gst/base/gstbasetransform.h>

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
  const gchar *source;
} Options;

#define PXL_OWNER Options
#define SWITCH(field, description)                     \
  {                                                    \
    PXL_STEP_OUTPUT, #field, PXL_WHILE_PLAYING,        \
        PXL_BOOLEAN (drawing.field, TRUE), description \
  }

static const PxlOption option_table[] = {
  SWITCH (points, "Paint the points green, and ring them while they are few"),
  SWITCH (blobs, "Ring the blobs from pixellistblobs in yellow"),
  SWITCH (tracks, "Draw the ids and trails of the tracks from pixellisttrack"),
  SWITCH (text, "Write the counts and the threshold in the corner"),
  { PXL_STEP_OUTPUT, "trail-length", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, drawing.trail_length, 30, 0, PXL_MAX_TRAIL_LENGTH),
      "How many of a track's last sightings its trail joins (0 = only ids)" },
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
  gboolean warned_no_meta;
};

G_DEFINE_TYPE (GstPixelListOverlay, pxl_overlay, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (pixellistoverlay, "pixellistoverlay",
    GST_RANK_NONE, pxl_overlay_get_type ())

static gboolean
start (GstBaseTransform *base)
{
  PXL_OVERLAY (base)->trails = pxl_trails_new ();
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  g_clear_pointer (&PXL_OVERLAY (base)->trails, pxl_trails_free);
  return TRUE;
}

/* Stored lists may bring the same ids again after a seek. */
static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstPixelListOverlay *self = PXL_OVERLAY (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && self->trails)
    pxl_trails_forget (self->trails);
  return GST_BASE_TRANSFORM_CLASS (pxl_overlay_parent_class)
      ->sink_event (base, event);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  GstPixelListOverlay *self = PXL_OVERLAY (base);
  g_autoptr (GError) error = NULL;

  self->warned_no_meta = FALSE;
  if (!pxl_stream_from_caps (&self->stream, caps, &error))
    pxl_report_error (self, error);
  return !error;
}

static gboolean
blend (GstPixelListOverlay *self, GstVideoOverlayComposition *composition,
    GstBuffer *buffer, GError **error)
{
  GstVideoFrame frame;
  gboolean ok =
      pxl_fields_map (&frame, &self->stream.info, buffer, GST_MAP_READWRITE);

  if (ok) {
    ok = gst_video_overlay_composition_blend (composition, &frame);
    gst_video_frame_unmap (&frame);
  }
  return ok ||
      PXL_FAIL (error, PXL_ERROR_FRAME,
          "GStreamer cannot draw on this %s frame. Convert it to RGB first.",
          GST_VIDEO_INFO_NAME (&self->stream.info));
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstPixelListOverlay *self = PXL_OVERLAY (base);
  g_autoptr (GstVideoOverlayComposition) composition = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  const Options *options = (Options *) snapshot;
  PxlInput input;

  if (pxl_input_locate (&input, &self->stream, buffer, &error) &&
      pxl_input_add_chroma (&input, &error) && !input.frame.is_gap) {
    GstVideoRectangle area = { (gint) input.left, (gint) input.top,
      (gint) input.frame.shape.width, (gint) input.frame.shape.height };

    if ((composition = pxl_drawing_make (&options->drawing, self->trails,
             buffer, options->source, &area, &error)))
      blend (self, composition, buffer, &error);
    else if (!error)
      pxl_report_no_meta (self, options->source, &self->warned_no_meta);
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
