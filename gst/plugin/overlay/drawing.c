#include "drawing.h"

#include <math.h>

#include "caption.h"
#include "core/error.h"
#include "labels.h"
#include "point-marks.h"

#define MAX_SURFACE_SIDE 32767

/* A long strip is scaled down for viewing by its length, but its marks must
 * still fit across it. */
static gdouble
choose_unit (gint width, gint height)
{
  gdouble across = MIN (width, height), along = MAX (width, height);

  return fmax (1, fmin (fmax (across / 540, along / 1600), across / 64));
}

static void
draw_overflow_border (const PxlCanvas *canvas)
{
  cairo_set_source_rgb (canvas->cairo, 1, 0.2, 0.2);
  cairo_set_line_width (canvas->cairo,
      CLAMP (MIN (canvas->width, canvas->height) / 16.0, 2, 8 * canvas->unit));
  cairo_rectangle (canvas->cairo, 0, 0, canvas->width, canvas->height);
  cairo_stroke (canvas->cairo);
}

static gboolean
has_flag (const GstPixelListMeta *meta, GstPixelListFlags flag)
{
  return (gst_pixel_list_result_get_flags (meta->result) & flag) != 0;
}

/* Each layer is drawn for all lists before the next: the points, the lines, the
 * captions, and then the labels, which keep clear of those. */
static void
draw_lists (const PxlCanvas *canvas, const PxlDrawing *drawing,
    PxlTrails *trails, const GPtrArray *lists, const PxlStretch *stretch)
{
  GstPixelListMeta **metas = (GstPixelListMeta **) lists->pdata;
  g_autofree PxlMarks *marks = g_new (PxlMarks, lists->len);

  for (guint i = 0; drawing->points && i < lists->len; i++)
    pxl_mark_points (canvas, metas[i],
        drawing->blobs && has_flag (metas[i], GST_PIXEL_LIST_FLAG_HAS_BLOBS));
  for (guint i = 0; i < lists->len; i++) {
    GstPixelListResult *result = metas[i]->result;

    marks[i] = pxl_marks_lay_out (canvas, metas[i]);
    if (pxl_has_overflowed (result))
      draw_overflow_border (canvas);
    if (drawing->tracks && has_flag (metas[i], GST_PIXEL_LIST_FLAG_HAS_TRACKS))
      pxl_marks_draw_trails (
          &marks[i], pxl_trails_extend (trails, result, drawing->trail_length));
    if (drawing->blobs)
      pxl_marks_draw_blobs (&marks[i]);
  }
  if (drawing->text)
    pxl_write_captions (canvas, lists, stretch);
  for (guint i = 0; i < lists->len; i++) {
    pxl_write_labels (&marks[i], drawing->tracks, drawing->blobs);
    pxl_marks_clear (&marks[i]);
  }
}

/* Takes over @surface. */
static GstVideoOverlayComposition *
to_composition (cairo_surface_t *surface, const GstVideoRectangle *area)
{
  gsize bytes = (gsize) area->w * (gsize) area->h * 4;
  g_autoptr (GstBuffer) pixels =
      gst_buffer_new_wrapped_full (0, cairo_image_surface_get_data (surface),
          bytes, 0, bytes, surface, (GDestroyNotify) cairo_surface_destroy);
  g_autoptr (GstVideoOverlayRectangle) rectangle = NULL;

  cairo_surface_flush (surface);
  gst_buffer_add_video_meta (pixels, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, (guint) area->w,
      (guint) area->h);
  rectangle = gst_video_overlay_rectangle_new_raw (pixels, area->x, area->y,
      (guint) area->w, (guint) area->h,
      GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
  return gst_video_overlay_composition_new (rectangle);
}

GstVideoOverlayComposition *
pxl_drawing_make (const PxlDrawing *drawing, PxlTrails *trails,
    const GPtrArray *lists, const PxlStretch *stretch,
    const GstVideoRectangle *area, gboolean is_grey, GError **error)
{
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, area->w, area->h);
  PxlCanvas canvas = { .width = area->w,
    .height = area->h,
    .unit = choose_unit (area->w, area->h),
    .flag_colour =
        is_grey ? (PxlColour){ 1, 1, 1 } : (PxlColour){ 1, 0.4, 0.4 } };

  if (cairo_surface_status (surface) != CAIRO_STATUS_SUCCESS) {
    cairo_surface_destroy (surface);
    g_set_error (error, PXL_ERROR, PXL_ERROR_FRAME,
        "A frame of %dx%d is too large to draw on (at most %d a side, memory "
        "allowing). Put videoscale before this element.",
        area->w, area->h, MAX_SURFACE_SIDE);
    return NULL;
  }
  canvas.cairo = cairo_create (surface);
  canvas.taken = g_array_new (FALSE, FALSE, sizeof (PxlBox));
  /* Mitres would make spikes where a trail turns back. */
  cairo_set_line_join (canvas.cairo, CAIRO_LINE_JOIN_BEVEL);
  draw_lists (&canvas, drawing, trails, lists, stretch);
  g_array_unref (canvas.taken);
  cairo_destroy (canvas.cairo);
  return to_composition (surface, area);
}
