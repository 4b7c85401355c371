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

#include "blobs/blobs.h"
#include "output/detections.h"
#include "elements.h"
#include "core/error.h"
#include "settings/live.h"
#include "report.h"

typedef struct
{
  PxlSnapshot parent;
  const gchar *source;
  PxlWeight weight;
  gint connectivity;
  guint min_area, max_area;
  gint max_blobs;
  gboolean roi_meta, analytics_meta;
} Options;

G_DECLARE_FINAL_TYPE (
    GstPixelListBlobs, pxl_blobs_element, PXL, BLOBS_ELEMENT, GstBaseTransform)

struct _GstPixelListBlobs
{
  GstBaseTransform parent;
  PxlLive *live;

  gint width, height;
  gboolean warned_no_meta, warned_overflow, warned_count_only;
};

G_DEFINE_TYPE (GstPixelListBlobs, pxl_blobs_element, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (pixellistblobs, "pixellistblobs", GST_RANK_NONE,
    pxl_blobs_element_get_type ())

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  GstPixelListBlobs *self = PXL_BLOBS_ELEMENT (base);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  self->width = self->height = G_MAXINT;
  gst_structure_get_int (fields, "width", &self->width);
  gst_structure_get_int (fields, "height", &self->height);
  return TRUE;
}

static gboolean
check_options (const Options *options, GError **error)
{
  if (options->connectivity != 4 && options->connectivity != 8)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "connectivity=%d is not possible. Set 4 or 8.", options->connectivity);
  if (options->max_area > 0 && options->max_area < options->min_area)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "max-area=%u is below min-area=%u. Raise it, or set 0 for no limit.",
        options->max_area, options->min_area);
  return !options->analytics_meta || pxl_detections_check_analytics (error);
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
  pxl_live_stop (PXL_BLOBS_ELEMENT (base)->live);
  return TRUE;
}

static gboolean
start (GstBaseTransform *base)
{
  GstPixelListBlobs *self = PXL_BLOBS_ELEMENT (base);
  g_autoptr (PxlSnapshot) snapshot = pxl_live_start (self->live);
  g_autoptr (GError) error = NULL;

  self->warned_no_meta = self->warned_overflow = self->warned_count_only =
      FALSE;
  if (!check_options ((Options *) snapshot, &error)) {
    stop (base);
    pxl_report_error (self, error);
  }
  return !error;
}

/* Results are immutable, so the meta gets a new one that shares the points. */
static gboolean
add_blobs (GstPixelListBlobs *self, GstPixelListMeta *meta,
    const Options *options, GError **error)
{
  g_autoptr (GstPixelListResult) old = NULL;
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (meta->result);
  PxlBlobSettings settings = {
    .frame_width = meta->result->width,
    .frame_height = meta->result->height,
    .compare = (PxlCompare) meta->result->compare,
    .threshold = gst_pixel_list_result_get_threshold (meta->result),
    .threshold_high = meta->result->threshold_high,
    .weight = options->weight,
    .diagonal = options->connectivity == 8,
    .min_area = options->min_area,
    .max_area = options->max_area,
    .max_blobs = options->max_blobs,
    .flags = flags & GST_PIXEL_LIST_FLAG_OVERFLOW
        ? GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED
        : 0,
  };
  guint n_points;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (meta->result, &n_points);
  gboolean overflow;
  PxlBlobs blobs;

  if (!gst_pixel_list_result_wait (meta->result, error) ||
      !pxl_blobs_find (points, n_points, &settings, &blobs, error))
    return FALSE;
  overflow = options->max_blobs != 0 && blobs.total > blobs.stored;
  old = meta->result;
  meta->result = pxl_result_new_with_blobs (
      old, blobs.data, blobs.total, blobs.stored, overflow);

  if (overflow && !self->warned_overflow)
    PXL_WARN (self,
        "Overflow: a frame has %u blobs, and max-blobs keeps %u. "
        "Raise max-blobs (-1 keeps all) or min-area. "
        "Later overflows are only flagged in their lists.",
        blobs.total, blobs.stored);
  self->warned_overflow |= overflow;
  if (flags & GST_PIXEL_LIST_FLAG_COUNT_ONLY && !self->warned_count_only) {
    PXL_WARN (self,
        "%s has max-points=0, so there are no points to join. Raise it.",
        old->source);
    self->warned_count_only = TRUE;
  }
  return TRUE;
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

  for (guint i = 0;
       ok && (meta = gst_buffer_get_nth_pixel_list_meta (buffer, i)); i++) {
    if (options->source && !g_str_equal (options->source, meta->result->source))
      continue;
    found = TRUE;
    ok = add_blobs (self, meta, options, &error) &&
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
  gst_element_class_add_static_pad_template (element, &sink_template);
  gst_element_class_add_static_pad_template (element, &src_template);
  pxl_live_class_init (object);
  GST_BASE_TRANSFORM_CLASS (class)->stop = stop;
  GST_BASE_TRANSFORM_CLASS (class)->start = start;
  GST_BASE_TRANSFORM_CLASS (class)->set_caps = set_caps;
  GST_BASE_TRANSFORM_CLASS (class)->transform_ip = transform_ip;

  OPTION (connectivity,
      g_param_spec_int ("connectivity", "Connectivity",
          "8 joins pixels that touch at a corner, 4 only those that share a "
          "side",
          4, 8, 8, PXL_LIVE));
  OPTION (weight,
      g_param_spec_enum ("weight", "Weight",
          "What each point counts for in a blob's centre and shape",
          PXL_ENUM ("GstPixelListBlobsWeight",
              { PXL_WEIGHT_AUTO,
                  "excess for dark spots from compare=below, else value",
                  "auto" },
              { PXL_WEIGHT_VALUE, "The magnitude of its value", "value" },
              { PXL_WEIGHT_EXCESS, "How far it passes its threshold",
                  "excess" }),
          PXL_WEIGHT_AUTO, PXL_LIVE));
  OPTION (min_area,
      g_param_spec_uint ("min-area", "Minimum area",
          "Leave out blobs of fewer pixels", 0, G_MAXUINT, 1, PXL_LIVE));
  OPTION (max_area,
      g_param_spec_uint ("max-area", "Maximum area",
          "Leave out blobs of more pixels (0 = no limit)", 0, G_MAXUINT, 0,
          PXL_LIVE));
  OPTION (max_blobs,
      g_param_spec_int ("max-blobs", "Maximum blobs",
          "The most blobs stored for a frame, those of largest sum; "
          "the total is exact anyway (0 = only count, -1 = store all)",
          -1, PXL_MAX_BLOBS, 1024, PXL_LIVE));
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
