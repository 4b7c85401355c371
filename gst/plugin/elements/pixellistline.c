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
#include "elements.h"
#include "line/line.h"
#include "list-element.h"
#include "report.h"

G_DECLARE_FINAL_TYPE (
    GstPixelListLine, pxl_line_element, PXL, LINE_ELEMENT, PxlListElement)

struct _GstPixelListLine
{
  PxlListElement parent;
  gboolean warned_count_only;
};

G_DEFINE_TYPE (GstPixelListLine, pxl_line_element, pxl_list_element_get_type ())
GST_ELEMENT_REGISTER_DEFINE (
    pixellistline, "pixellistline", GST_RANK_NONE, pxl_line_element_get_type ())

static void
forget_warning (PxlListElement *base)
{
  PXL_LINE_ELEMENT (base)->warned_count_only = FALSE;
}

static gboolean
add_lines (PxlListElement *base, GstBuffer *buffer, const PxlOptions *options,
    GError **error)
{
  GstPixelListLine *self = PXL_LINE_ELEMENT (base);
  GstPixelListMeta *meta;

  for (guint i = 0; (meta = pxl_list_element_find_meta (buffer, options, &i));
       i++) {
    PxlResult *line =
        pxl_line_find (pxl_unwrap (meta->result), &options->line, error);

    if (!pxl_list_element_replace (meta, line))
      return FALSE;
    if (line->flags & PXL_RESULT_COUNT_ONLY && !self->warned_count_only) {
      PXL_WARN (self,
          "%s has max-points=0, so there are no points to find a line in. "
          "Raise it.",
          line->source);
      self->warned_count_only = TRUE;
    }
  }
  return TRUE;
}

static void
pxl_line_element_class_init (GstPixelListLineClass *class)
{
  PxlListElementClass *base = &class->parent_class;

  pxl_list_element_class_set_up (base, PXL_STEP_LINE, "GstPixelListLine",
      "Pixel list line",
      "Finds a laser line's sub-pixel centre in each column or row of the "
      "points from pixellist");
  base->open = forget_warning;
  base->work = add_lines;
}

static void
pxl_line_element_init (GstPixelListLine *self)
{
}
