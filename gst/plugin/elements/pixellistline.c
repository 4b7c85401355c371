/**
 * SECTION:element-pixellistline
 *
 * Finds the sub-pixel centre of a laser line in each column or row of each
 * pixel list, and adds the centres to the list as blobs.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! pixellist ! pixellistline \
 *     ! pixellistenc format=csv rows=blobs ! fdsink
 * ]|
 */
#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/result-private.h>

#include "elements.h"
#include "line/line.h"
#include "report.h"
#include "settings/live.h"

typedef struct
{
  PxlSnapshot parent;
  const gchar *source;
  PxlLineSettings settings;
} Options;

G_DECLARE_FINAL_TYPE (
    GstPixelListLine, pxl_line_element, PXL, LINE_ELEMENT, GstBaseTransform)

struct _GstPixelListLine
{
  GstBaseTransform parent;
  PxlLive *live;

  gboolean warned_no_meta, warned_count_only;
};

G_DEFINE_TYPE (GstPixelListLine, pxl_line_element, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (
    pixellistline, "pixellistline", GST_RANK_NONE, pxl_line_element_get_type ())

static gboolean
start (GstBaseTransform *base)
{
  GstPixelListLine *self = PXL_LINE_ELEMENT (base);

  self->warned_no_meta = self->warned_count_only = FALSE;
  return TRUE;
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstPixelListLine *self = PXL_LINE_ELEMENT (base);
  g_autoptr (GError) error = NULL;
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  const Options *options = (Options *) snapshot;
  GstPixelListResult *line = NULL;
  GstPixelListMeta *meta;

  for (guint i = 0; (meta = gst_buffer_get_nth_pixel_list_meta (buffer, i));
       i++) {
    if (!pxl_result_is_from (meta->result, options->source))
      continue;
    if (!(line = pxl_line_find (meta->result, &options->settings, &error))) {
      pxl_report_error (self, error);
      return GST_FLOW_ERROR;
    }
    gst_pixel_list_result_unref (meta->result);
    meta->result = line;
    if (line->flags & GST_PIXEL_LIST_FLAG_COUNT_ONLY &&
        !self->warned_count_only) {
      PXL_WARN (self,
          "%s has max-points=0, so there are no points to find a line in. "
          "Raise it.",
          line->source);
      self->warned_count_only = TRUE;
    }
  }
  if (!line)
    pxl_report_no_meta (self, options->source, &self->warned_no_meta);
  return GST_FLOW_OK;
}

#define OPTION(field, spec) PXL_FIELD (object, Options, field, spec)

static void
pxl_line_element_class_init (GstPixelListLineClass *class)
{
  GObjectClass *object = G_OBJECT_CLASS (class);
  GstElementClass *element = GST_ELEMENT_CLASS (class);

  gst_element_class_set_static_metadata (element, "Pixel list line",
      "Filter/Analyzer/Video",
      "Finds a laser line's sub-pixel centre in each column or row of the "
      "points from pixellist",
      PXL_AUTHOR);
  pxl_element_add_any_pads (element);
  pxl_live_class_init (object);
  GST_BASE_TRANSFORM_CLASS (class)->start = start;
  GST_BASE_TRANSFORM_CLASS (class)->transform_ip = transform_ip;

  OPTION (settings.axis,
      g_param_spec_enum ("axis", "Axis", "What gets one centre each",
          PXL_ENUM ("GstPixelListLineAxis",
              { PXL_AXIS_COLUMNS, "Columns, for a line from left to right",
                  "columns" },
              { PXL_AXIS_ROWS, "Rows, for a line from top to bottom", "rows" }),
          PXL_AXIS_COLUMNS, PXL_LIVE));
  OPTION (settings.select,
      g_param_spec_enum ("select", "Select",
          "Which unbroken run of points is the line, where there are several",
          PXL_ENUM ("GstPixelListLineSelect",
              { PXL_SELECT_PEAK, "The one with the strongest point", "peak" },
              { PXL_SELECT_SUM, "The one with the largest sum", "sum" },
              { PXL_SELECT_FIRST, "The topmost, or in a row the leftmost",
                  "first" },
              { PXL_SELECT_LAST, "The lowest, or in a row the rightmost",
                  "last" }),
          PXL_SELECT_PEAK, PXL_LIVE));
  OPTION (source,
      g_param_spec_string ("source", "Source",
          "Work only on the list of the pixellist element with this name "
          "(unset = on all lists)",
          NULL, PXL_LIVE));
}

static void
pxl_line_element_init (GstPixelListLine *self)
{
  static const PxlLiveMethods methods = { .size = sizeof (Options) };

  self->live = pxl_live_new (GST_ELEMENT (self), &methods);
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
