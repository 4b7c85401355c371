/**
 * SECTION:element-pixellistblobs
 *
 * Joins the connected points of each pixel list into blobs with sub-pixel
 * centres, and adds them to the list.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! pixellist ! pixellistblobs \
 *     ! pixellistenc points=false ! fdsink
 * ]|
 */
#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/pixellist.h>
#include <gst/pixellist/result-private.h>

#include "elements.h"
#include "output/detections.h"
#include "report.h"
#include "results/blob-result.h"
#include "settings/live.h"

typedef struct
{
  PxlSnapshot parent;
  const gchar *source;
  PxlBlobSettings settings;
  gboolean roi_meta, analytics_meta;
} Options;

G_DECLARE_FINAL_TYPE (
    GstPixelListBlobs, pxl_blobs_element, PXL, BLOBS_ELEMENT, GstBaseTransform)

struct _GstPixelListBlobs
{
  GstBaseTransform parent;
  PxlLive *live;

  /* NULL while stopped. */
  PxlBlobSession *session;
  gint width, height;
  gboolean warned_no_meta, warned_count_only, warned_no_split;
};

G_DEFINE_TYPE (GstPixelListBlobs, pxl_blobs_element, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (pixellistblobs, "pixellistblobs", GST_RANK_NONE,
    pxl_blobs_element_get_type ())

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  GstPixelListBlobs *self = PXL_BLOBS_ELEMENT (base);

  pxl_element_read_size (caps, &self->width, &self->height);
  return TRUE;
}

static gboolean
check_options (const Options *options, GError **error)
{
  return pxl_blob_settings_check (&options->settings, error) &&
      (!options->analytics_meta || pxl_detections_check_analytics (error));
}

static gboolean
check_change (GstElement *element, const PxlSnapshot *old,
    const PxlSnapshot *wanted, GError **error)
{
  return check_options ((const Options *) wanted, error);
}

static gboolean
stop (GstBaseTransform *base)
{
  GstPixelListBlobs *self = PXL_BLOBS_ELEMENT (base);

  g_clear_pointer (&self->session, pxl_blob_session_free);
  pxl_live_stop (self->live);
  return TRUE;
}

static gboolean
start (GstBaseTransform *base)
{
  GstPixelListBlobs *self = PXL_BLOBS_ELEMENT (base);
  g_autoptr (PxlSnapshot) snapshot = pxl_live_start (self->live);
  g_autoptr (GError) error = NULL;

  self->warned_no_meta = self->warned_count_only = self->warned_no_split =
      FALSE;
  self->session = pxl_blob_session_new (GST_ELEMENT (self));
  if (!check_options ((Options *) snapshot, &error)) {
    stop (base);
    pxl_report_error (self, error);
  }
  return !error;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstPixelListBlobs *self = PXL_BLOBS_ELEMENT (base);

  /* So that an overflow or a failure reaches the bus before the end does. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->session)
    pxl_blob_session_collect (self->session, TRUE);
  return GST_BASE_TRANSFORM_CLASS (pxl_blobs_element_parent_class)
      ->sink_event (base, event);
}

static gboolean
add_blobs (GstPixelListBlobs *self, guint index, GstPixelListMeta *meta,
    const Options *options, GError **error)
{
  GstPixelListResult *result = pxl_blob_session_label (
      self->session, index, meta->result, &options->settings, error);

  if (!result)
    return FALSE;
  gst_pixel_list_result_unref (meta->result);
  meta->result = result;
  if (result->flags & GST_PIXEL_LIST_FLAG_COUNT_ONLY &&
      !self->warned_count_only) {
    PXL_WARN (self,
        "%s has max-points=0, so there are no points to join. Raise it.",
        result->source);
    self->warned_count_only = TRUE;
  }
  /* The standard metas need the blobs now. */
  return !(options->roi_meta || options->analytics_meta) ||
      pxl_result_wait_for (result, PXL_NEED_BLOBS, error);
}

static void
give_advice (GstPixelListBlobs *self, const PxlBlobSettings *settings)
{
  gboolean is_ignored = settings->split_depth > 0 && !settings->split;

  if (is_ignored && !self->warned_no_split)
    PXL_WARN (self, "A setting has no effect: split-depth needs split=true.");
  self->warned_no_split = is_ignored;
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstPixelListBlobs *self = PXL_BLOBS_ELEMENT (base);
  g_autoptr (GError) error = NULL;
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  const Options *options = (Options *) snapshot;
  gboolean found = FALSE, ok = TRUE;
  GstPixelListMeta *meta;

  /* If an earlier frame has failed, its error is on the bus already. */
  if (!pxl_blob_session_collect (self->session, FALSE))
    return GST_FLOW_ERROR;
  give_advice (self, &options->settings);
  for (guint i = 0;
       ok && (meta = gst_buffer_get_nth_pixel_list_meta (buffer, i)); i++) {
    if (!pxl_result_is_from (meta->result, options->source))
      continue;
    found = TRUE;
    ok = add_blobs (self, i, meta, options, &error) &&
        (!options->analytics_meta ||
            pxl_detections_add_analytics (
                buffer, meta, self->width, self->height, &error));
    if (ok && options->roi_meta)
      pxl_detections_add_regions (buffer, meta, self->width, self->height);
  }
  if (options->roi_meta)
    pxl_detections_move_lists_last (buffer);
  if (!ok)
    pxl_report_error (self, error);
  else if (!found)
    pxl_report_no_meta (self, options->source, &self->warned_no_meta);
  return ok ? GST_FLOW_OK : GST_FLOW_ERROR;
}

#define OPTION(field, spec) PXL_FIELD (object, Options, field, spec)

static void
pxl_blobs_element_class_init (GstPixelListBlobsClass *class)
{
  GObjectClass *object = G_OBJECT_CLASS (class);
  GstElementClass *element = GST_ELEMENT_CLASS (class);

  gst_element_class_set_static_metadata (element, "Pixel list blobs",
      "Filter/Analyzer/Video",
      "Joins the connected points from pixellist into blobs with sub-pixel "
      "centres",
      PXL_AUTHOR);
  pxl_element_add_any_pads (element);
  pxl_live_class_init (object);
  GST_BASE_TRANSFORM_CLASS (class)->stop = stop;
  GST_BASE_TRANSFORM_CLASS (class)->start = start;
  GST_BASE_TRANSFORM_CLASS (class)->set_caps = set_caps;
  GST_BASE_TRANSFORM_CLASS (class)->sink_event = sink_event;
  GST_BASE_TRANSFORM_CLASS (class)->transform_ip = transform_ip;

  OPTION (settings.connectivity,
      g_param_spec_int ("connectivity", "Connectivity",
          "8 joins pixels that touch at a corner, 4 only those that share a "
          "side",
          4, 8, 8, PXL_LIVE));
  OPTION (settings.weight,
      g_param_spec_enum ("weight", "Weight",
          "What each point counts for in a blob's centre and shape",
          PXL_ENUM ("GstPixelListBlobsWeight",
              { PXL_WEIGHT_AUTO,
                  "excess for dark spots from compare=below, and with smooth "
                  "or a background; else value",
                  "auto" },
              { PXL_WEIGHT_VALUE, "The magnitude of its value", "value" },
              { PXL_WEIGHT_EXCESS, "How far it passes its threshold",
                  "excess" }),
          PXL_WEIGHT_AUTO, PXL_LIVE));
  OPTION (settings.split,
      g_param_spec_boolean ("split", "Split",
          "Make one blob for each peak that stands more than split-depth "
          "above its pass to a stronger one",
          FALSE, PXL_LIVE));
  OPTION (settings.split_depth,
      g_param_spec_double ("split-depth", "Split depth",
          "In code values (0 = the noise at the peak or, in a list without "
          "noise, a tenth of its excess)",
          0, G_MAXDOUBLE, 0, PXL_LIVE));
  OPTION (settings.min_area,
      g_param_spec_uint ("min-area", "Minimum area",
          "Leave out blobs of fewer pixels", 0, G_MAXUINT, 1, PXL_LIVE));
  OPTION (settings.max_area,
      g_param_spec_uint ("max-area", "Maximum area",
          "Leave out blobs of more pixels (0 = no limit)", 0, G_MAXUINT, 0,
          PXL_LIVE));
  OPTION (settings.max_elongation,
      g_param_spec_double ("max-elongation", "Maximum elongation",
          "Leave out blobs whose long axis is more than this many times their "
          "short one (0 = no limit)",
          0, G_MAXDOUBLE, 0, PXL_LIVE));
  OPTION (settings.min_fill,
      g_param_spec_double ("min-fill", "Minimum fill",
          "Leave out blobs that cover less than this share of their box", 0, 1,
          0, PXL_LIVE));
  OPTION (settings.max_blobs,
      g_param_spec_int ("max-blobs", "Maximum blobs",
          "The most blobs stored for a frame, those of largest sum; "
          "the total is exact anyway (0 = only count, -1 = store all)",
          -1, PXL_MAX_BLOBS, -1, PXL_LIVE));
  OPTION (roi_meta,
      g_param_spec_boolean ("roi-meta", "ROI meta",
          "Also attach each blob as a GstVideoRegionOfInterestMeta of type "
          "blob",
          FALSE, PXL_LIVE));
  OPTION (analytics_meta,
      g_param_spec_boolean ("analytics-meta", "Analytics meta",
          "Also attach the first 1024 blobs as GstAnalytics object detections "
          "of type blob (GStreamer 1.24 and later)",
          FALSE, PXL_LIVE));
  OPTION (source,
      g_param_spec_string ("source", "Source",
          "Work only on the list of the pixellist element with this name "
          "(unset = on all lists)",
          NULL, PXL_LIVE));
}

static void
pxl_blobs_element_init (GstPixelListBlobs *self)
{
  static const PxlLiveMethods methods = { .size = sizeof (Options),
    .check = check_change };

  self->live = pxl_live_new (GST_ELEMENT (self), &methods);
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
