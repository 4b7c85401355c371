/* Marks are light with a dark rim, so that they show on any frame, and still do
 * once a grey format has taken their colour. */
#include "drawing.h"

#include <cairo.h>
#include <gst/pixellist/meta-private.h>
#include <gst/pixellist/result-private.h>
#include <math.h>

#include "core/error.h"

/* Single pixels are too small to see, so up to this many points get a ring
 * each. */
#define MAX_RINGED_POINTS 2000
#define POINT_ARGB 0xff00ff40u
#define MAX_SURFACE_SIDE 32767
/* cairo's fixed-point numbers overflow not far beyond this. */
#define MAX_COORDINATE 1e6
#define STEPS_PER_STROKE 32

typedef struct
{
  cairo_t *cairo;
  gint width, height;
  /* The size of lines and text. It grows with the frame, so that they can still
   * be seen when that is scaled down for viewing. */
  gdouble unit;
  guint n_lines;
  /* From the list that is being drawn to the canvas. */
  PxlMap map;
  PxlTrails *trails;
} Canvas;

/* A ring is a dark rim and then a bright line on top of it. */
typedef struct
{
  gdouble width, red, green, blue, alpha;
} Pen;

static const Pen rim_pen = { 3, 0, 0, 0, 0.8 };
static const Pen point_pen = { 1.5, 0, 1, 0.25, 1 };
static const Pen blob_pen = { 1.5, 1, 0.9, 0, 1 };

/* Tracks take these in turn, by their ids. None is the points' green or the
 * blobs' yellow. */
static const Pen track_pens[] = { { 1.5, 0.2, 0.9, 1, 1 },
  { 1.5, 1, 0.5, 0.9, 1 }, { 1.5, 1, 0.65, 0.3, 1 }, { 1.5, 0.65, 0.7, 1, 1 },
  { 1.5, 1, 1, 1, 1 } };

static void
take_pen (cairo_t *cairo, const Pen *pen, gdouble unit)
{
  cairo_set_source_rgba (cairo, pen->red, pen->green, pen->blue, pen->alpha);
  cairo_set_line_width (cairo, pen->width * unit);
}

/* @x and @y count from the centre of the first pixel, and cairo from its
 * corner. */
static void
draw_ring (cairo_t *cairo, const Pen *pen, gdouble unit, gdouble x, gdouble y,
    gdouble radius)
{
  take_pen (cairo, pen, unit);
  cairo_arc (cairo, x + 0.5, y + 0.5, radius, 0, 2 * G_PI);
  cairo_stroke (cairo);
}

static gboolean
is_on_canvas (const Canvas *canvas, gdouble x, gdouble y)
{
  return x >= -0.5 && x < canvas->width - 0.5 && y >= -0.5 &&
      y < canvas->height - 0.5;
}

/* One ring is drawn and then stamped at each point. Stroking them all as one
 * path takes time quadratic in the rings that overlap. */
static void
ring_points (const Canvas *canvas, const GstPixelListMeta *meta, const Pen *pen)
{
  gint reach = (gint) ceil (6 * canvas->unit), side = 2 * reach + 1;
  cairo_surface_t *stamp =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, side, side);
  cairo_t *cairo = cairo_create (stamp);
  guint n;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (meta->result, &n);
  gdouble x, y;

  draw_ring (cairo, pen, canvas->unit, reach, reach, 4 * canvas->unit);
  cairo_destroy (cairo);
  for (guint i = 0; n <= MAX_RINGED_POINTS && i < n; i++) {
    pxl_map_point (&canvas->map, points[i].x, points[i].y, &x, &y);
    if (is_on_canvas (canvas, x, y)) {
      cairo_set_source_surface (canvas->cairo, stamp, floor (x + 0.5) - reach,
          floor (y + 0.5) - reach);
      cairo_paint (canvas->cairo);
    }
  }
  cairo_surface_destroy (stamp);
}

static gdouble
ring_radius (const Canvas *canvas, const GstPixelListBlob *blob)
{
  gdouble x, y, corner_x, corner_y;

  pxl_map_point (&canvas->map, blob->x, blob->y, &x, &y);
  pxl_map_point (&canvas->map, blob->x + blob->box_width / 2.0,
      blob->y + blob->box_height / 2.0, &corner_x, &corner_y);
  return fmin (hypot (corner_x - x, corner_y - y) + 5 * canvas->unit,
      canvas->width + canvas->height);
}

static void
ring_blobs (const Canvas *canvas, const GstPixelListMeta *meta)
{
  guint n;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (meta->result, &n);
  gdouble x, y, radius;

  for (guint i = 0; i < n; i++) {
    pxl_map_point (&canvas->map, blobs[i].x, blobs[i].y, &x, &y);
    radius = ring_radius (canvas, &blobs[i]);
    if (is_on_canvas (canvas, x, y)) {
      draw_ring (canvas->cairo, &rim_pen, canvas->unit, x, y, radius);
      draw_ring (canvas->cairo, &blob_pen, canvas->unit, x, y, radius);
    }
  }
}

/* Paints all the pixels that each point now covers, and at least one. */
static void
paint_points (const Canvas *canvas, const GstPixelListMeta *meta)
{
  cairo_surface_t *surface = cairo_get_target (canvas->cairo);
  guint32 *pixels = (guint32 *) cairo_image_surface_get_data (surface);
  guint n;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (meta->result, &n);
  gdouble x, y, next_x, next_y, reach_x, reach_y;

  pxl_map_point (&canvas->map, 0, 0, &x, &y);
  pxl_map_point (&canvas->map, 1, 1, &next_x, &next_y);
  reach_x = fmax (fabs (next_x - x) - 1, 0) / 2;
  reach_y = fmax (fabs (next_y - y) - 1, 0) / 2;
  cairo_surface_flush (surface);
  for (guint i = 0; i < n; i++) {
    gint left, right, top, bottom;

    pxl_map_point (&canvas->map, points[i].x, points[i].y, &x, &y);
    left = (gint) fmin (fmax (floor (x - reach_x + 0.5), 0), canvas->width);
    right = (gint) fmax (fmin (floor (x + reach_x + 1.5), canvas->width), 0);
    top = (gint) fmin (fmax (floor (y - reach_y + 0.5), 0), canvas->height);
    bottom = (gint) fmax (fmin (floor (y + reach_y + 1.5), canvas->height), 0);
    for (gint v = top; v < bottom; v++)
      for (gint u = left; u < right; u++)
        pixels[(gsize) v * (gsize) canvas->width + (gsize) u] = POINT_ARGB;
  }
  cairo_surface_mark_dirty (surface);
}

static void
take_font (cairo_t *cairo, gdouble size)
{
  cairo_select_font_face (
      cairo, "sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
  cairo_set_font_size (cairo, size);
}

/* A trail is stroked a few steps at a time, since cairo intersects each step of
 * a path with every other. */
static void
draw_trail (const Canvas *canvas, const GArray *points, const Pen *pen)
{
  gdouble x, y;

  take_pen (canvas->cairo, pen, canvas->unit);
  for (guint i = 0; i < points->len; i++) {
    PxlTrailPoint point = g_array_index (points, PxlTrailPoint, i);

    pxl_map_point (&canvas->map, point.x, point.y, &x, &y);
    x = CLAMP (x + 0.5, -MAX_COORDINATE, MAX_COORDINATE);
    y = CLAMP (y + 0.5, -MAX_COORDINATE, MAX_COORDINATE);
    cairo_line_to (canvas->cairo, x, y);
    if (i % STEPS_PER_STROKE == STEPS_PER_STROKE - 1) {
      cairo_stroke (canvas->cairo);
      cairo_move_to (canvas->cairo, x, y);
    }
  }
  cairo_stroke (canvas->cairo);
}

/* The id stands above and to the right of its blob, on a shadow. That of a
 * missed track is faint, and stands where the track is expected. */
static void
write_id (const Canvas *canvas, const GstPixelListTrack *track,
    const GstPixelListBlob *blobs, Pen pen)
{
  const GstPixelListBlob *blob = track->blob >= 0 ? &blobs[track->blob] : NULL;
  gdouble x, y,
      step = (blob ? ring_radius (canvas, blob) : 0) * G_SQRT2 / 2 +
      2 * canvas->unit;
  gchar text[16];

  pxl_map_point (&canvas->map, track->x, track->y, &x, &y);
  if (!is_on_canvas (canvas, x, y))
    return;
  g_snprintf (text, sizeof text, "%u", track->id);
  x += step;
  y = fmax (y - step, 10 * canvas->unit);
  pen.alpha = blob ? 1 : 0.5;
  take_pen (canvas->cairo, &rim_pen, canvas->unit);
  cairo_move_to (canvas->cairo, x + canvas->unit, y + canvas->unit);
  cairo_show_text (canvas->cairo, text);
  take_pen (canvas->cairo, &pen, canvas->unit);
  cairo_move_to (canvas->cairo, x, y);
  cairo_show_text (canvas->cairo, text);
  cairo_new_path (canvas->cairo);
}

static void
draw_tracks (
    const Canvas *canvas, GstPixelListResult *result, guint trail_length)
{
  const GArray *trails =
      pxl_trails_extend (canvas->trails, result, trail_length);
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (result, NULL);
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, NULL);

  cairo_save (canvas->cairo);
  cairo_set_line_join (canvas->cairo, CAIRO_LINE_JOIN_BEVEL);
  take_font (canvas->cairo, 11 * canvas->unit);
  for (guint i = 0; i < trails->len; i++) {
    const GArray *points = g_array_index (trails, PxlTrail, i).points;
    const Pen *pen = &track_pens[tracks[i].id % G_N_ELEMENTS (track_pens)];

    draw_trail (canvas, points, &rim_pen);
    draw_trail (canvas, points, pen);
    write_id (canvas, &tracks[i], blobs, *pen);
  }
  cairo_restore (canvas->cairo);
}

static void
write_counts (Canvas *canvas, GstPixelListResult *result, gboolean overflow)
{
  g_autoptr (GString) text = g_string_new (overflow ? "OVERFLOW  " : "");
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  gdouble size = 13 * canvas->unit, top = canvas->n_lines++ * 1.5 * size;
  cairo_t *cairo = canvas->cairo;
  cairo_text_extents_t extents;
  guint n_blobs, n_tracks;

  if (flags & GST_PIXEL_LIST_FLAG_OVERFLOW)
    g_string_append_printf (
        text, "%u of ", gst_pixel_list_result_get_stored (result));
  g_string_append_printf (
      text, "%u points", gst_pixel_list_result_get_total (result));
  if (flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS) {
    gst_pixel_list_result_get_blobs (result, &n_blobs);
    g_string_append (text, ", ");
    if (flags & GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW)
      g_string_append_printf (text, "%u of ", n_blobs);
    g_string_append_printf (
        text, "%u blobs", gst_pixel_list_result_get_blobs_total (result));
  }
  if (flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS) {
    gst_pixel_list_result_get_tracks (result, &n_tracks);
    g_string_append_printf (text, ", %u tracks", n_tracks);
  }
  if (flags & GST_PIXEL_LIST_FLAG_HAS_NOISE)
    g_string_append (text, ", threshold by noise");
  else
    g_string_append_printf (text, ", threshold %.7g",
        (gdouble) gst_pixel_list_result_get_threshold (result) /
            gst_pixel_list_result_get_scale (result));

  take_font (cairo, size);
  cairo_text_extents (cairo, text->str, &extents);
  cairo_set_source_rgba (cairo, overflow ? 0.8 : 0, 0, 0, 0.75);
  cairo_rectangle (cairo, 0, top, extents.x_advance + size, 1.5 * size);
  cairo_fill (cairo);
  cairo_set_source_rgb (cairo, 1, 1, 1);
  cairo_move_to (cairo, size / 2, top + 1.1 * size);
  cairo_show_text (cairo, text->str);
  cairo_new_path (cairo);
}

static void
draw_list (
    Canvas *canvas, const PxlDrawing *drawing, const GstPixelListMeta *meta)
{
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (meta->result);
  gboolean overflow = (flags &
                          (GST_PIXEL_LIST_FLAG_OVERFLOW |
                              GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW)) != 0;

  canvas->map = pxl_meta_get_map (meta);
  if (overflow) {
    cairo_set_source_rgb (canvas->cairo, 1, 0.2, 0.2);
    cairo_set_line_width (canvas->cairo, 8 * canvas->unit);
    cairo_rectangle (canvas->cairo, 0, 0, canvas->width, canvas->height);
    cairo_stroke (canvas->cairo);
  }
  if (drawing->blobs && flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS) {
    ring_blobs (canvas, meta);
  } else if (drawing->points) {
    ring_points (canvas, meta, &rim_pen);
    ring_points (canvas, meta, &point_pen);
  }
  if (drawing->points)
    paint_points (canvas, meta);
  if (drawing->tracks && flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS)
    draw_tracks (canvas, meta->result, drawing->trail_length);
  if (drawing->text)
    write_counts (canvas, meta->result, overflow);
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
    GstBuffer *buffer, const gchar *source, const GstVideoRectangle *area,
    GError **error)
{
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, area->w, area->h);
  Canvas canvas = { .cairo = cairo_create (surface),
    .width = area->w,
    .height = area->h,
    .unit = fmax (1, MIN (area->w, area->h) / 540.0),
    .trails = trails };
  gboolean found = FALSE, ok = TRUE;
  GstPixelListMeta *meta;

  if (cairo_surface_status (surface) != CAIRO_STATUS_SUCCESS)
    ok = PXL_FAIL (error, PXL_ERROR_FRAME,
        "A frame of %dx%d is too large to draw on (at most %d a side, memory "
        "allowing). Put videoscale before this element.",
        area->w, area->h, MAX_SURFACE_SIDE);
  for (guint i = 0;
       ok && (meta = gst_buffer_get_nth_pixel_list_meta (buffer, i)); i++) {
    if (!pxl_result_is_from (pxl_unwrap (meta->result), source))
      continue;
    found = TRUE;
    ok = pxl_result_wait_for (pxl_unwrap (meta->result),
             PXL_NEED_BLOBS | (drawing->points ? PXL_NEED_POINTS : 0),
             error) != NULL;
    if (ok)
      draw_list (&canvas, drawing, meta);
  }
  cairo_destroy (canvas.cairo);
  pxl_trails_end_frame (trails);
  if (ok && found)
    return to_composition (surface, area);
  cairo_surface_destroy (surface);
  return NULL;
}
