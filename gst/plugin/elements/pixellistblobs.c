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
#include "elements.h"
#include "frame-request.h"
#include "list-element.h"
#include "output/detections.h"
#include "report.h"
#include "results/blob-result.h"

G_DECLARE_FINAL_TYPE (
    GstPixelListBlobs, pxl_blobs_element, PXL, BLOBS_ELEMENT, PxlListElement)

struct _GstPixelListBlobs
{
  PxlListElement parent;
  /* NULL while stopped. */
  PxlBlobSession *session;
};

G_DEFINE_TYPE (
    GstPixelListBlobs, pxl_blobs_element, pxl_list_element_get_type ())
GST_ELEMENT_REGISTER_DEFINE (pixellistblobs, "pixellistblobs", GST_RANK_NONE,
    pxl_blobs_element_get_type ())

static void
open_session (PxlListElement *base)
{
  g_autoptr (PxlReporter) reporter = pxl_report_to_bus (base);

  PXL_BLOBS_ELEMENT (base)->session = pxl_blob_session_new (reporter, TRUE);
}

static void
close_session (PxlListElement *base)
{
  g_clear_pointer (&PXL_BLOBS_ELEMENT (base)->session, pxl_blob_session_free);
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
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *asked)
{
  const gchar *source = pxl_frame_request_get_source (asked);

  if (source) {
    g_autoptr (PxlSnapshot) snapshot =
        pxl_live_get_snapshot (((PxlListElement *) base)->live);
    const PxlOptions *options = &((PxlOptionsSnapshot *) snapshot)->options;

    if (pxl_measure_settings_need_frame (&options->measure) &&
        (!options->source || g_str_equal (options->source, source)))
      return TRUE;
  }
  return GST_BASE_TRANSFORM_CLASS (pxl_blobs_element_parent_class)
      ->query (base, direction, asked);
}

static void
announce_change (PxlListElement *base)
{
  pxl_frame_request_announce (base->parent.sinkpad);
}

/* The standard metas need the blobs now. */
static gboolean
add_standard_metas (const PxlListElement *base, GstBuffer *buffer,
    GstPixelListMeta *meta, const PxlOptions *options, GError **error)
{
  if (!options->roi_meta && !options->analytics_meta)
    return TRUE;
  if (!pxl_result_wait_for (pxl_unwrap (meta->result), PXL_NEED_BLOBS, error) ||
      (options->analytics_meta &&
          !pxl_detections_add_analytics (
              buffer, meta, base->width, base->height, error)))
    return FALSE;
  if (options->roi_meta)
    pxl_detections_add_regions (buffer, meta, base->width, base->height);
  return TRUE;
}

static gboolean
add_blobs (PxlListElement *base, GstBuffer *buffer, const PxlOptions *options,
    GError **error)
{
  PxlBlobSession *session = PXL_BLOBS_ELEMENT (base)->session;
  GstPixelListMeta *meta;

  if (!pxl_blob_session_collect (session, FALSE))
    return FALSE;
  for (guint i = 0; (meta = pxl_list_element_find_meta (buffer, options, &i));
       i++)
    if (!pxl_list_element_replace (meta,
            pxl_blob_session_label (
                session, i, pxl_unwrap (meta->result), options, error)) ||
        !add_standard_metas (base, buffer, meta, options, error))
      return FALSE;
  if (options->roi_meta)
    pxl_detections_move_lists_last (buffer);
  return TRUE;
}

static void
pxl_blobs_element_class_init (GstPixelListBlobsClass *class)
{
  PxlListElementClass *base = &class->parent_class;

  pxl_list_element_class_set_up (base, PXL_STEP_BLOBS, "GstPixelListBlobs",
      "Pixel list blobs",
      "Joins the connected points from pixellist into blobs with sub-pixel "
      "centres");
  base->parent.sink_event = sink_event;
  base->parent.query = query;
  base->changed = announce_change;
  base->open = open_session;
  base->close = close_session;
  base->work = add_blobs;
}

static void
pxl_blobs_element_init (GstPixelListBlobs *self)
{
}
